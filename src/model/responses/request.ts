import type { HistoryEntry, ReasoningEntry } from "../../protocol/history.ts";
import type { ModelRequest, ToolSpec } from "../model.ts";
import { isForeign } from "../origin.ts";
import { asFunction, schemaFormat, splitSystemText } from "../portable.ts";
import { BodyBuilder } from "../request-body.ts";
import type { WireSettings } from "../wire.ts";
import type { Envelope, InputItem, RequestFields, Tool } from "./api.ts";
import { roundItems } from "./items.ts";

export class Encoder {
  readonly #settings: WireSettings;
  readonly #withheld = new WeakSet<ReasoningEntry>();
  #asksForReasoning: boolean;
  #body = this.#newBody();

  constructor(settings: WireSettings) {
    this.#settings = settings;
    this.#asksForReasoning = settings.reasoningForms.includes("encrypted");
  }

  /** A request with its whole input. */
  whole(request: ModelRequest, envelope?: Envelope): Buffer[] {
    const { systemText: text, rest } =
      this.#settings.dialect === "plain"
        ? splitSystemText(request)
        : { systemText: request.instructions, rest: request.history };
    const leading: InputItem[] = [];
    if (this.#settings.responsesLite) leading.push(toolsItem(request, this.#settings));
    if (text) leading.push({ type: "message", role: "developer", content: [{ type: "input_text", text }] });
    return this.#body.build({ ...envelope, ...this.#fields(request) }, leading, rest);
  }

  /** A request to a server that holds all of the input but `news`. */
  continuation(request: ModelRequest, envelope: Envelope, news: readonly HistoryEntry[]): Buffer[] {
    return this.#newBody().build({ ...envelope, ...this.#fields(request) }, [], news);
  }

  /** Sends none of this history's encrypted reasoning again. False if none of it was being sent. */
  withholdReasoning(history: readonly HistoryEntry[]): boolean {
    const sent = history
      .filter((entry) => entry.type === "reasoning")
      .filter((entry) => entry.encrypted_content && !this.#isUnwelcome(entry));
    if (sent.length === 0) return false;
    for (const entry of sent) this.#withheld.add(entry);
    this.#body = this.#newBody();
    return true;
  }

  /** False if requests did not ask for it. */
  stopAskingForReasoning(): boolean {
    const wasAsking = this.#asksForReasoning;
    this.#asksForReasoning = false;
    return wasAsking;
  }

  #newBody(): BodyBuilder {
    return new BodyBuilder("input", (round) =>
      roundItems(round, this.#settings, (entry) => this.#isUnwelcome(entry)),
    );
  }

  #isUnwelcome(entry: ReasoningEntry): boolean {
    return this.#withheld.has(entry) || isForeign(entry, this.#settings);
  }

  /** A field whose value is undefined is left out of the JSON. */
  #fields(request: ModelRequest): RequestFields {
    const settings = this.#settings;
    const { reasoningEffort: effort, reasoningSummary: summary, verbosity, responsesLite } = settings;
    const context = responsesLite ? "all_turns" : undefined;
    const choosesTools = responsesLite || request.tools.length > 0;
    const format =
      request.outputSchema && ({ type: "json_schema", ...schemaFormat(request.outputSchema) } as const);
    return {
      model: settings.slug,
      stream: true,
      service_tier: settings.serviceTier,
      tools: responsesLite ? undefined : request.tools.map((tool) => toTool(tool, settings)),
      tool_choice: choosesTools ? "auto" : undefined,
      parallel_tool_calls: choosesTools ? !responsesLite : undefined,
      reasoning: effort || summary || context ? { effort, summary, context } : undefined,
      store: false,
      include: this.#asksForReasoning ? ["reasoning.encrypted_content"] : undefined,
      prompt_cache_key: request.threadId,
      text: verbosity || format ? { verbosity, format } : undefined,
    };
  }
}

/** Its id comes from the thread's, so a resumed thread sends the bytes that it sent before. */
function toolsItem(request: ModelRequest, settings: WireSettings): InputItem {
  const tools = request.tools.map((tool) => toTool(tool, settings));
  return {
    type: "additional_tools",
    id: `at_${request.threadId}`,
    role: "developer",
    tools: tools.length > 0 ? [{ type: "namespace", name: "functions", description: "", tools }] : [],
  };
}

function toTool(tool: ToolSpec, settings: WireSettings): Tool {
  if (tool.kind === "freeform" && settings.freeformTools) {
    const format = { type: "grammar", syntax: "lark", definition: tool.grammar } as const;
    return { type: "custom", name: tool.name, description: tool.description, format };
  }
  return { type: "function", ...asFunction(tool), strict: false };
}
