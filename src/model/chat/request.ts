import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { CallIds } from "../first-uses.ts";
import type { Lessons } from "../learning-encoder.ts";
import type { JsonSchema, ModelRequest } from "../model.ts";
import { isCallable, schemaFormat, splitSystemText } from "../portable.ts";
import type { Quirk, Quirks } from "../quirks.ts";
import { BodyBuilder } from "../request-body.ts";
import { askForSchema, functionTool } from "../schemas.ts";
import { GO_ON, lacksOpening, sendable, turnOf } from "../turns.ts";
import type { Wire, WireSettings } from "../wire.ts";
import { chatMessages } from "./messages.ts";

const LONGEST_CALL_ID = 40;

interface Fields extends Omit<ChatCompletionCreateParamsStreaming, "messages"> {
  /** OpenRouter's, for the models that cache only when asked. */
  cache_control?: { type: "ephemeral" };
}

export function createEncoder(settings: WireSettings, lessons: Lessons): Wire["encode"] {
  const limits = {
    callIds: new CallIds(),
    longestCallId: LONGEST_CALL_ID,
    senses: settings,
  };
  const body = new BodyBuilder("messages", (round, place) =>
    chatMessages(turnOf(round, place, limits), settings, lessons.quirks),
  );
  return (request) => {
    const { systemText, rest } = splitSystemText(request);
    const history = sendable(rest, settings, lessons);
    const system = lessons.quirks.has("refusesSchema")
      ? askForSchema(systemText, request.outputSchema)
      : systemText;
    const leading: ChatCompletionMessageParam[] = [];
    if (system) leading.push({ role: "system", content: system });
    if (lacksOpening(history)) leading.push({ role: "user", content: GO_ON });
    return body.build(requestFields(request, settings, lessons), leading, history);
  };
}

/** Some servers refuse any field that they do not know, so nothing optional goes unless it was asked for. */
function requestFields({ tools, outputSchema }: ModelRequest, settings: WireSettings, lessons: Lessons) {
  const { quirks } = lessons;
  const unless = <Value>(quirk: Quirk, value: Value) => (quirks.has(quirk) ? undefined : value);
  const functions = tools
    .filter(isCallable)
    .map((tool): ChatCompletionFunctionTool => ({ type: "function", function: functionTool(tool, lessons) }));
  return {
    model: settings.slug,
    stream: true,
    stream_options: unless("refusesStreamOptions", { include_usage: true }),
    // These three are the user's words. Servers have values of their own, and judge them.
    service_tier: unless("refusesServiceTier", settings.serviceTier as Fields["service_tier"]),
    reasoning_effort: unless("refusesEffort", settings.reasoningEffort as Fields["reasoning_effort"]),
    verbosity: unless("refusesVerbosity", settings.verbosity as Fields["verbosity"]),
    tools: functions.length > 0 ? functions : undefined,
    response_format: unless("refusesSchema", outputSchema && responseFormat(outputSchema, quirks)),
    cache_control: quirks.has("needsCacheMark")
      ? unless("refusesCacheMarks", { type: "ephemeral" })
      : undefined,
  } satisfies Fields;
}

function responseFormat(schema: JsonSchema, quirks: Quirks): Fields["response_format"] {
  const strict = quirks.has("refusesStrict") ? undefined : true;
  return { type: "json_schema", json_schema: { ...schemaFormat(schema), strict } };
}
