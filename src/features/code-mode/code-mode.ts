import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { isCall } from "../../protocol/history.ts";
import type { Tool } from "../../tools/tool.ts";
import { execTool, waitTool } from "./cell-tools.ts";
import { Cells } from "./cells.ts";
import { declarationOf } from "./declarations.ts";
import introduction from "./exec.md";
import { LIMITS, type Limits } from "./limits.ts";
import { Workers } from "./workers.ts";

/** Puts a thread's tools behind `exec` and `wait`. */
export function codeMode(context: FeatureContext, limits: Limits = LIMITS): Contribution {
  let cells: Cells | undefined;
  return {
    wrapTools(plainTools) {
      const tools = new Map(plainTools.map((tool) => [nameInCell(tool), tool]));
      // A cell can pass free-form text, whether or not the wire can.
      const asSeenByCell = { ...context.model, freeformTools: true };
      const declared = [...tools].map(([name, tool]) => ({
        name,
        description: declarationOf(name, tool.spec(asSeenByCell), tool.valueType),
      }));
      cells = new Cells({
        workers: new Workers(context.distFolder, { limits, tools: declared }),
        tools,
        liveCells: limits.liveCells,
        usedIds: () => context.history().filter((entry) => isCall(entry) && entry.name === "exec").length - 1,
      });
      const description = [introduction, ...declared.map((tool) => tool.description)].join("\n\n");
      return [execTool(cells, description, context.model.freeformTools), waitTool(cells)];
    },
    takeNews: () => cells?.takeNews(),
    close: async () => cells?.close(),
  };
}

function nameInCell({ name, namespace }: Tool): string {
  return (namespace ? `${namespace}__${name}` : name).replace(/[^\w$]/g, "_");
}
