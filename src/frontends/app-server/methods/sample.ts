// A question to a thread's model that stays out of the conversation, such as for a title or a suggestion.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { uuidV7 } from "../../../base/ids.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import { cancellable } from "./cancellable.ts";
import { type Call, type Methods, maybeFlag, maybeText } from "./method.ts";
import { readHistory } from "./thread-summary.ts";
import { checkInputSize } from "./turns.ts";

const Sample = v.object({
  threadId: v.string(),
  expectedTurnId: v.string(),
  allowInProgressTurn: maybeFlag,
  prompt: v.pipe(v.string(), v.minLength(1)),
  stream: maybeFlag,
  model: maybeText,
});

type Params = v.InferOutput<typeof Sample>;

export const SAMPLE_METHODS: Methods = cancellable("thread/sample", Sample, async (params, call, signal) => {
  const { prompt, stream } = params;
  checkInputSize([{ type: "text", text: prompt }]);
  // The thread's other methods do not wait for the model.
  const thread = await call.threads.withLoaded(params.threadId, (loaded) =>
    checkSource(params, loaded, call),
  );
  const onText = (delta: string): void => {
    if (stream) call.connection.notify("thread/sample/textDelta", { requestId: call.requestId, delta });
  };
  const request = { prompt, model: params.model ?? undefined, onText };
  const { text, usage } = await call.engine.sample(
    thread.handle,
    request,
    AbortSignal.any([signal, thread.closing]),
  );
  return {
    sourceTurnId: params.expectedTurnId,
    responseId: uuidV7(),
    text,
    inputTokens: usage?.inputTokens ?? null,
    cachedInputTokens: usage?.cachedInputTokens ?? null,
    outputTokens: usage?.outputTokens ?? null,
  };
});

async function checkSource(params: Params, thread: LoadedThread, call: Call): Promise<LoadedThread> {
  const latest = thread.view.latestTurn ?? (await readHistory(thread.id, call)).turns.at(-1);
  const isTooEarly = thread.view.runningTurnId !== undefined && !params.allowInProgressTurn;
  if (latest?.id === params.expectedTurnId && !isTooEarly) return thread;
  throw new TiroError(
    "A sample needs the thread's latest finished turn, or allowInProgressTurn for a running one.",
  );
}
