// Starting, steering and interrupting turns.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { InputOp, Op } from "../../../protocol/events.ts";
import type { UserInput } from "../../../protocol/items.ts";
import type { Outcome } from "../../common/queue-runner.ts";
import { changeOf, OverridesSchema } from "../codex/overrides.ts";
import { codexTurn } from "../codex/shapes.ts";
import { subscribe } from "../codex/subscriber.ts";
import { ToolOutputSchema } from "../codex/tool-output.ts";
import { MAX_INPUT_CHARS } from "../limits.ts";
import { CODES, RpcError } from "../rpc-error.ts";
import { anyTable, ContextSchema, UserInputSchema } from "../schemas.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import type { EventOf } from "../threads/thread-view.ts";
import { AboutThread, type Call, type Methods, maybeText, threadMethod } from "./method.ts";

const Input = v.object({
  threadId: v.string(),
  input: v.pipe(v.array(UserInputSchema), v.minLength(1)),
  additionalContext: v.nullish(ContextSchema),
  clientUserMessageId: maybeText,
});

const Start = v.pipe(
  v.object({
    ...Input.entries,
    ...OverridesSchema.entries,
    input: v.array(UserInputSchema),
    outputSchema: v.nullish(anyTable),
    toolOutput: v.nullish(ToolOutputSchema),
  }),
  v.forward(
    v.check(
      ({ input, toolOutput }) => input.length > 0 || Boolean(toolOutput),
      "It may be empty only beside a toolOutput",
    ),
    ["input"],
  ),
);

interface Submission {
  readonly op: Op;
  readonly clientId?: string;
  answer(turnId: string): object;
}

export const TURN_METHODS: Methods = {
  "turn/start": threadMethod(Start, async (params, thread, call) => {
    const op = {
      ...inputOp(params),
      outputSchema: params.outputSchema ?? undefined,
      toolOutput: params.toolOutput ?? undefined,
    };
    const change = changeOf(params);
    if (change) await thread.handle.request("configure", change);
    const clientId = params.clientUserMessageId ?? undefined;
    await submit({ op, clientId, answer: (id) => ({ turn: acceptedTurn(id) }) }, thread, call);
  }),

  "turn/steer": threadMethod(
    v.object({ ...Input.entries, expectedTurnId: v.string() }),
    (params, thread, call) => {
      const { expectedTurnId } = params;
      const op = { ...inputOp(params), expectedTurnId };
      const clientId = params.clientUserMessageId ?? undefined;
      return submit({ op, clientId, answer: (turnId) => ({ turnId }) }, thread, call);
    },
  ),

  "turn/interrupt": threadMethod(
    v.object({ threadId: v.string(), turnId: maybeText }),
    ({ turnId }, { view, handle }, { reply }) => {
      const running = view.runningTurnId;
      if (!running || running !== (turnId || running)) throw wrongTurn("interrupt", turnId, running);
      reply({});
      handle.submit({ type: "interrupt" });
    },
  ),

  "thread/compact/start": threadMethod(AboutThread, (_params, thread, call) =>
    submit({ op: { type: "compact" }, answer: () => ({}) }, thread, call),
  ),

  "thread/shellCommand": threadMethod(
    v.object({ threadId: v.string(), command: v.string() }),
    ({ command }, thread, call) =>
      submit({ op: { type: "shell", command }, answer: () => ({}) }, thread, call),
  ),
};

export function checkInputSize(input: readonly UserInput[]): void {
  const texts = input.flatMap((part) => (part.type === "text" ? [part.text] : []));
  if (texts.reduce((sum, { length }) => sum + length, 0) <= MAX_INPUT_CHARS) return;
  // Characters outside the basic plane take two units of a string.
  const count = texts.join("").replace(/[\u{10000}-\u{10ffff}]/gu, "?").length;
  if (count <= MAX_INPUT_CHARS) return;
  throw new RpcError(
    CODES.invalidParams,
    `The input has ${count} characters, and the limit is ${MAX_INPUT_CHARS}. Put the text in a file and name that.`,
    { input_error_code: "input_too_large", max_chars: MAX_INPUT_CHARS, actual_chars: count },
  );
}

function inputOp({ input, additionalContext }: v.InferOutput<typeof Input>): InputOp {
  checkInputSize(input);
  return { type: "input", input, context: additionalContext ?? undefined };
}

export function acceptedTurn(id: string): object {
  const unknown = { error: null, startedAt: null, completedAt: null };
  return codexTurn({ id, task: "regular", status: "inProgress", items: [], ...unknown }, "notLoaded", "");
}

/** Whoever starts work hears how it goes, and gets the answer before the first event. */
export function submit(
  { op, clientId, answer }: Submission,
  thread: LoadedThread,
  call: Call,
): Promise<void> {
  if (!thread.subscriberOf(call.connection)) subscribe(thread, call.connection);
  return new Promise((resolve, reject) => {
    const onOutcome = (outcome: Outcome): void => {
      if (outcome.type === "inputAccepted") resolve(call.reply(answer(outcome.turnId)));
      else reject(refusal(outcome, op, thread));
    };
    thread.submit(op, onOutcome, clientId);
  });
}

function refusal({ code, message }: EventOf<"submissionRefused">, op: Op, { view }: LoadedThread): Error {
  if (code === "wrongTurn" && op.type === "input")
    return wrongTurn("steer", op.expectedTurnId, view.runningTurnId);
  if (code !== "notSteerable") return new TiroError(message);
  const codexErrorInfo = {
    activeTurnNotSteerable: { turnKind: view.latestTurn?.task === "review" ? "review" : "compact" },
  };
  return new RpcError(CODES.invalidRequest, message, { message, codexErrorInfo });
}

/** Clients match these words. */
function wrongTurn(verb: string, expected: string | null | undefined, running: string | undefined): Error {
  if (!running) return new TiroError(`no active turn to ${verb}`);
  return new TiroError(`expected active turn id \`${expected}\` but found \`${running}\``);
}
