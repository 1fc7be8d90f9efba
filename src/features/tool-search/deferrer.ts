// Which tools are declared to the model, and which wait to be found.
import { estimateTokens } from "../../base/text.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { ModelInfo } from "../../model/model.ts";
import { foundTools } from "../../model/tool-search.ts";
import type { Tool } from "../../tools/tool.ts";
import { searchTool } from "./search-tool.ts";

const MOST_DECLARED_TOKENS = 10_000;
const SHARE_OF_WINDOW = 0.1;

export class Deferrer {
  readonly #context: Pick<FeatureContext, "model" | "history">;
  #deferred: readonly Tool[] = [];
  #marker: { readonly found: string; readonly tools: readonly Tool[] } = { found: "", tools: [] };

  constructor(context: Pick<FeatureContext, "model" | "history">) {
    this.#context = context;
  }

  declare(given: readonly Tool[]): Tool[] {
    const { model } = this.#context;
    const tools = given.filter((tool) => !this.#marker.tools.includes(tool));
    const defersAll =
      model.nativeToolSearch ||
      !fitInPrompt(
        tools.filter(({ deferral }) => deferral === "allowed"),
        model,
      );
    const isDeferred = ({ deferral }: Tool): boolean =>
      deferral === "required" || (deferral === "allowed" && defersAll);
    this.#deferred = tools.filter(isDeferred);
    const direct = tools
      .filter((tool) => !isDeferred(tool))
      .map((tool) => (tool.deferral ? { ...tool, deferral: undefined } : tool));
    if (this.#deferred.length === 0) return direct;

    const byKey = new Map(this.#deferred.map((tool) => [keyOf(tool), tool]));
    // Code mode declares no deferred tool, but lets a cell call it.
    const callable = model.codeMode ? this.#deferred : this.#found().flatMap((key) => byKey.get(key) ?? []);
    return [...direct, this.#searchTool(), ...callable];
  }

  /** The tools are declared anew only when they differ, so this gives another object once more have been found. */
  changeMarker(): readonly Tool[] {
    const found = this.#found().join();
    if (found !== this.#marker.found) this.#marker = { found, tools: found ? [this.#searchTool()] : [] };
    return this.#marker.tools;
  }

  /** What searches have found that the model cannot call undeclared. The history is the record, so a resume keeps it. */
  #found(): string[] {
    const { model } = this.#context;
    if (model.nativeToolSearch || model.codeMode || this.#deferred.length === 0) return [];
    return [...new Set(foundTools(this.#context.history()).map(keyOf))];
  }

  #searchTool(): Tool {
    return searchTool(() => this.#deferred);
  }
}

function keyOf({ name, namespace }: Pick<Tool, "name" | "namespace">): string {
  return `${namespace ?? ""}.${name}`;
}

/** A search costs a step and the cached prompt, which a few tools are not worth. */
function fitInPrompt(tools: readonly Tool[], model: ModelInfo): boolean {
  let tokensLeft = Math.min(MOST_DECLARED_TOKENS, model.contextWindow * SHARE_OF_WINDOW);
  for (const tool of tools) {
    tokensLeft -= estimateTokens(JSON.stringify({ ...tool.spec(model), namespace: tool.namespace }).length);
    if (tokensLeft < 0) return false;
  }
  return true;
}
