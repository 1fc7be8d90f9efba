// Turns a request into node-llama-cpp's chat history, where a call and its result are one part of a response.

import {
  type CallOutputEntry,
  type HistoryEntry,
  isCall,
  isCallOutput,
  textOf,
  withStandIns,
} from "../../protocol/history.ts";
import { perceptible, TEXT_ONLY } from "../media.ts";
import type { JsonSchema, ModelRequest } from "../model.ts";
import { asFunction, flatToolName, isCallable, jsonArguments, splitSystemText } from "../portable.ts";
import type { ChatItem, Functions, ResponsePart } from "./llama.ts";
import type { Prompt } from "./messages.ts";
import { argumentsSchema, documentedSchema, inDialect } from "./schema.ts";

/** Only reasoning that came from `origin` goes back to the model. */
export function toPrompt(request: ModelRequest, origin: string): Prompt {
  const { outputSchema } = request;
  const { systemText, rest } = splitSystemText(request);
  // A grammar limits what the model can write, but does not tell it what is wanted.
  const format =
    outputSchema && `Your final answer must be JSON of this schema: ${JSON.stringify(outputSchema)}`;
  return {
    history: [
      { type: "system", text: [systemText, format].filter(Boolean).join("\n\n") },
      ...toChat(withStandIns(rest), origin),
    ],
    documented: functionsOf(request, documentedSchema),
    callable: functionsOf(request, argumentsSchema),
    outputSchema: outputSchema && inDialect(outputSchema),
  };
}

function functionsOf({ tools }: ModelRequest, convert: (schema: JsonSchema) => JsonSchema): Functions {
  return Object.fromEntries(
    tools
      .filter(isCallable)
      .map(asFunction)
      .map(({ name, description, parameters }) => [name, { description, params: convert(parameters) }]),
  );
}

/** Many chat templates insist that user and model take turns. The last item is the response to go on with. */
function toChat(history: readonly HistoryEntry[], origin: string): ChatItem[] {
  const results = new Map(history.filter(isCallOutput).map((result) => [result.call_id, result.output]));
  const items: ChatItem[] = [];
  for (const [index, entry] of history.entries()) {
    const last = items.at(-1);
    if (entry.type === "message" && entry.role !== "assistant") {
      const text = textOf(perceptible(entry.content, TEXT_ONLY), "\n\n");
      if (last?.type === "user") last.text += `\n\n${text}`;
      else items.push({ type: "user", text });
      continue;
    }
    const part = responsePart(entry, history[index - 1], results, origin);
    if (!part) continue;
    if (last?.type === "model") last.response.push(part);
    else items.push({ type: "model", response: [part] });
  }
  return items.at(-1)?.type === "model" ? items : [...items, { type: "model", response: [] }];
}

function responsePart(
  entry: HistoryEntry,
  previous: HistoryEntry | undefined,
  results: ReadonlyMap<string, CallOutputEntry["output"]>,
  origin: string,
): ResponsePart | undefined {
  if (entry.type === "message") return textOf(entry.content);
  if (entry.type === "reasoning" && entry.origin === origin) {
    const text = (entry.content ?? []).map((part) => part.text).join("");
    return { type: "segment", segmentType: "thought", text, ended: true };
  }
  if (!isCall(entry)) return undefined;
  const output = results.get(entry.call_id) ?? "";
  return {
    type: "functionCall",
    name: flatToolName(entry),
    params: JSON.parse(jsonArguments(entry)),
    result: typeof output === "string" ? output : textOf(perceptible(output, TEXT_ONLY)),
    startsNewChunk: !(previous && isCall(previous)),
  };
}
