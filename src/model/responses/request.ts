import {
  type ContentPart,
  type HistoryEntry,
  mapParts,
  partsOf,
  type ReasoningEntry,
  withStandIns,
} from "../../protocol/history.ts";
import type { ModelRequest } from "../model.ts";
import { isForeign } from "../origin.ts";
import { isCallable, schemaFormat, splitSystemText } from "../portable.ts";
import { BodyBuilder } from "../request-body.ts";
import type { WireSettings } from "../wire.ts";
import type { Envelope, InputItem, RequestFields, Tool } from "./api.ts";
import { roundItems } from "./items.ts";
import { OptionalFields } from "./optional-fields.ts";
import { declarations } from "./tools.ts";
import { UniqueIds } from "./unique-ids.ts";

export class Encoder {
  readonly optionalFields: OptionalFields;
  readonly #settings: WireSettings;
  /** By their encrypted content, since an entry can be sent as a copy. */
  readonly #withheld = new Set<string | undefined>();
  #body = this.#newBody();

  constructor(settings: WireSettings) {
    this.#settings = settings;
    this.optionalFields = new OptionalFields(settings);
  }

  /** A request with its whole input. */
  whole(request: ModelRequest, envelope?: Envelope): Buffer[] {
    const { systemText: text, rest } =
      this.#settings.dialect === "plain"
        ? splitSystemText(request)
        : { systemText: request.instructions, rest: request.history };
    const leading: InputItem[] = [];
    if (this.#settings.responsesLite) leading.push(this.#toolsItem(request));
    if (text) leading.push({ type: "message", role: "developer", content: [{ type: "input_text", text }] });
    return this.#body.build({ ...envelope, ...this.#fields(request) }, leading, this.#sendable(rest));
  }

  /** A request to a server that holds all of the input but `news`. */
  continuation(request: ModelRequest, envelope: Envelope, news: readonly HistoryEntry[]): Buffer[] {
    return this.#newBody().build({ ...envelope, ...this.#fields(request) }, [], this.#sendable(news));
  }

  #sendable(history: readonly HistoryEntry[]): readonly HistoryEntry[] {
    return this.#settings.dialect === "plain" ? withStandIns(history) : history;
  }

  /**
   * Sends none of this history's encrypted reasoning again, nor what tools have encrypted: servers do not say which
   * they could not read. False if none of it was being sent.
   */
  withholdReasoning(history: readonly HistoryEntry[]): boolean {
    const reasoning = history
      .filter((entry) => entry.type === "reasoning")
      .filter((entry) => !this.#isUnwelcome(entry))
      .map((entry) => entry.encrypted_content);
    const sent = [...reasoning, ...history.flatMap(partsOf).map(cipherOf)].filter(
      (cipher) => cipher && !this.#withheld.has(cipher),
    );
    if (sent.length === 0) return false;
    for (const cipher of sent) this.#withheld.add(cipher);
    this.#body = this.#newBody();
    return true;
  }

  #newBody(): BodyBuilder {
    const ids = new UniqueIds();
    return new BodyBuilder("input", (round, place) =>
      roundItems(this.#readable(ids.apply(round, place)), this.#settings, (entry) =>
        this.#isUnwelcome(entry),
      ),
    );
  }

  #readable(round: readonly HistoryEntry[]): readonly HistoryEntry[] {
    if (this.#withheld.size === 0) return round;
    const asNote = (part: ContentPart): ContentPart =>
      part.type === "input_text" && this.#withheld.has(part.encrypted)
        ? { ...part, encrypted: undefined }
        : part;
    return round.map((entry) => mapParts(entry, asNote));
  }

  #isUnwelcome(entry: ReasoningEntry): boolean {
    return this.#withheld.has(entry.encrypted_content) || isForeign(entry, this.#settings);
  }

  /** A field whose value is undefined is left out of the JSON. */
  #fields(request: ModelRequest): RequestFields {
    const settings = this.#settings;
    const values = this.optionalFields.valuesFor(request);
    const verbosity = values["text.verbosity"];
    const format =
      request.outputSchema && ({ type: "json_schema", ...schemaFormat(request.outputSchema) } as const);
    return {
      model: settings.slug,
      stream: true,
      service_tier: values.service_tier,
      tools: settings.responsesLite ? undefined : this.#tools(request),
      tool_choice: values.tool_choice,
      parallel_tool_calls: values.parallel_tool_calls,
      reasoning: values.reasoning,
      store: false,
      include: values.include && [values.include],
      prompt_cache_key: values.prompt_cache_key,
      text: verbosity || format ? { verbosity, format } : undefined,
    };
  }

  #tools(request: ModelRequest): Tool[] {
    const searches = this.optionalFields.valuesFor(request).web_search !== undefined;
    return declarations(searches ? request.tools : request.tools.filter(isCallable), this.#settings);
  }

  /** Its id comes from the thread's, so a resumed thread sends the bytes that it sent before. */
  #toolsItem(request: ModelRequest): InputItem {
    return {
      type: "additional_tools",
      id: `at_${request.threadId}`,
      role: "developer",
      tools: this.#tools(request),
    };
  }
}

function cipherOf(part: ContentPart): string | undefined {
  return part.type === "input_text" ? part.encrypted : undefined;
}
