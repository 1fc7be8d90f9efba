import type {
  CacheControlEphemeral,
  MessageCreateParamsStreaming,
  Tool,
} from "@anthropic-ai/sdk/resources/messages";
import { CallIds } from "../first-uses.ts";
import type { Lessons } from "../learning-encoder.ts";
import type { ModelRequest } from "../model.ts";
import { isCallable, splitSystemText } from "../portable.ts";
import { BodyBuilder, type Ending } from "../request-body.ts";
import { askForSchema, functionTool } from "../schemas.ts";
import { lacksOpening, sendable, turnOf, withMediaAfterResults } from "../turns.ts";
import type { Wire, WireSettings } from "../wire.ts";
import { effortSettings } from "./effort.ts";
import { anthropicMessages, userMessage } from "./messages.ts";
import { webSearchTool } from "./web-search.ts";

const LONGEST_CALL_ID = 64;
const USUAL_OUTPUT_LIMIT = 32_000;
/** Some servers count the limit against the window, so it may claim no more than this. */
const OUTPUT_SHARE = 1 / 4;

// A request may have four marks: the tools, the system text, and the last two rounds. The server looks back only
// twenty blocks from a mark, so the round before is marked to find what the last request cached.
const CACHE_MARK: CacheControlEphemeral = { type: "ephemeral" };
const MARKED_ENDING: Ending = {
  rounds: 2,
  before: "}]}",
  json: `,"cache_control":${JSON.stringify(CACHE_MARK)}`,
};

export function createEncoder(settings: WireSettings, lessons: Lessons): Wire["encode"] {
  const { quirks } = lessons;
  const limits = {
    callIds: new CallIds(),
    longestCallId: LONGEST_CALL_ID,
    senses: settings,
  };
  const body = new BodyBuilder("messages", (round, place) => {
    const turn = turnOf(round, place, limits);
    return anthropicMessages(quirks.has("losesImagesInResults") ? withMediaAfterResults(turn) : turn);
  });
  const ending = quirks.has("refusesCacheMarks") ? undefined : MARKED_ENDING;
  return (request) => {
    const { systemText, rest } = splitSystemText(request);
    const history = sendable(rest, settings, lessons);
    const leading = lacksOpening(history) ? [userMessage([])] : [];
    return body.build(requestFields(request, systemText, settings, lessons), leading, history, ending);
  };
}

function requestFields(request: ModelRequest, systemText: string, settings: WireSettings, lessons: Lessons) {
  const { quirks } = lessons;
  const cache_control = quirks.has("refusesCacheMarks") ? undefined : CACHE_MARK;
  const max_tokens = Math.min(
    settings.maxOutputTokens ?? USUAL_OUTPUT_LIMIT,
    Math.ceil(settings.contextWindow * OUTPUT_SHARE),
  );
  const { thinking, effort } = effortSettings(settings.reasoningEffort, max_tokens, quirks);

  const schema = quirks.has("refusesSchema") ? undefined : request.outputSchema;
  // Other servers, such as llama.cpp, accept the schema and ignore it.
  const text =
    schema && quirks.has("enforcesSchema") ? systemText : askForSchema(systemText, request.outputSchema);

  const functions = request.tools.filter(isCallable).map((tool, index, all): Tool => {
    const { name, description, parameters: input_schema } = functionTool(tool, lessons);
    return { name, description, input_schema, ...(index === all.length - 1 && { cache_control }) };
  });
  const searches = quirks.has("refusesWebSearch")
    ? []
    : request.tools.filter((tool) => tool.kind === "webSearch");
  const tools = [...functions, ...searches.map(webSearchTool)];
  return {
    model: settings.slug,
    max_tokens,
    stream: true,
    thinking,
    output_config:
      effort || schema ? { effort, format: schema && { type: "json_schema", schema } } : undefined,
    tools: tools.length > 0 ? tools : undefined,
    system: text.trim() === "" ? undefined : [{ type: "text", text, cache_control }],
  } satisfies Omit<MessageCreateParamsStreaming, "messages">;
}
