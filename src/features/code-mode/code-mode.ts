import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { isCallable } from "../../model/portable.ts";
import { isCall } from "../../protocol/history.ts";
import type { Tool } from "../../tools/tool.ts";
import { execTool, waitTool } from "./cell-tools.ts";
import { Cells } from "./cells.ts";
import { declarationOf } from "./declarations.ts";
import introduction from "./exec.md";
import { LIMITS, type Limits } from "./limits.ts";
import { Workers } from "./workers.ts";

const LAST_ID_KEY = "codeMode.lastCellId";

/** Puts a thread's tools behind `exec` and `wait`. The cells and their values outlast any change of the tools. */
export function codeMode(context: FeatureContext, limits: Limits = LIMITS): Contribution {
  const workers = new Workers(context.distFolder, limits);
  const cells = new Cells({ workers, liveCells: limits.liveCells, nextId: cellIds(context) });
  const wait = waitTool(cells);
  return {
    wrapTools(plainTools) {
      // A cell can pass free-form text, whether or not the wire can.
      const asSeenByCell = { ...context.model, freeformTools: true };
      const direct: Tool[] = [];
      const tools = new Map<string, { tool: Tool; declaration: string }>();
      for (const tool of plainTools) {
        const [name, spec] = [nameInCell(tool), tool.spec(asSeenByCell)];
        if (isCallable(spec) && !tool.staysDirect)
          tools.set(name, { tool, declaration: declarationOf(name, spec, tool.valueType) });
        else direct.push(tool);
      }
      const declared = [...tools.values()].filter(({ tool }) => !tool.deferral);
      const description = [introduction, ...declared.map(({ declaration }) => declaration)].join("\n\n");
      return [execTool(cells, tools, description, context.model.freeformTools), wait, ...direct];
    },
    onRequest: () => void workers.warmUp(),
    onTurnEnd: () => workers.releaseUnused(),
    takeNews: () => cells.takeNews(),
    close: () => cells.close(),
  };
}

/** No id names two cells: not after a resume, when a compaction has dropped the first, nor after a rewind. */
function cellIds(context: FeatureContext): () => number {
  let lastId = 0;
  return () => {
    const saved = context.readState(LAST_ID_KEY);
    // A thread that Codex began has saved nothing, so its earlier calls are counted.
    const used = Number.isSafeInteger(saved)
      ? Number(saved)
      : context.history().filter((entry) => isCall(entry) && entry.name === "exec").length - 1;
    lastId = Math.max(lastId, used) + 1;
    context.saveState(LAST_ID_KEY, lastId);
    return lastId;
  };
}

function nameInCell({ name, namespace }: Tool): string {
  return (namespace ? `${namespace}__${name}` : name).replace(/[^\w$]/g, "_");
}
