// Whether a submission may start a turn, or join the running one.
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../base/errors.ts";
import { tokensOfEntry, tokensOfText } from "../context/tokens.ts";
import type { InputOp, RefusalCode } from "../protocol/events.ts";
import { isMedia, type MessageEntry } from "../protocol/history.ts";
import type { ThreadParts } from "./thread-parts.ts";
import type { Turn } from "./turn.ts";

const MAX_CLIENT_TEXT_TOKENS = 10_000;

export class Refusal extends TiroError {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function checkIdle(running: Turn | undefined): void {
  if (running) throw new Refusal("busy", "A turn is running. Wait for it to end, or interrupt it.");
}

export function checkCommand(script: string): void {
  if (script.trim() === "") throw new TiroError("The command is empty.");
  if (script.includes("\0")) throw new TiroError("The command holds a NUL character.");
}

export function checkSteering({ expectedTurnId, outputSchema }: InputOp, running: Turn | undefined): void {
  if (expectedTurnId !== undefined && expectedTurnId !== running?.id) {
    const actual = running ? `turn ${running.id} is running` : "no turn is running";
    throw new Refusal("wrongTurn", `The input was meant for turn ${expectedTurnId}, but ${actual}.`);
  }
  if (running?.task === "compact")
    throw new Refusal("notSteerable", "The history is being compacted. Send this input when that is done.");
  if (running?.task === "review")
    throw new Refusal("notSteerable", "A review is running. Send this input when it is done.");
  if (running && outputSchema && !isDeepStrictEqual(outputSchema, running.outputSchema)) {
    throw new TiroError("The running turn has another output schema. Send this input when it has ended.");
  }
}

/** No compaction could make room for such a message, and in the history it would fail every later turn. */
export function checkFitsWindow(message: MessageEntry, { settings, window }: ThreadParts): void {
  const { slug, contextWindow, isWindowGuessed } = settings.upcoming.model.info;
  const tokens = tokensOfEntry(message);
  if (isWindowGuessed || tokens + window.overhead < contextWindow) return;
  const advice = message.content.some(isMedia) ? "Attach less." : "Put the text in a file and name that.";
  throw new TiroError(
    `The input has about ${tokens} tokens, which with the instructions is more than the ${contextWindow} that ${slug} can take. ${advice}`,
  );
}

export function checkClientText(what: string, text: string): void {
  const tokens = tokensOfText(text);
  if (tokens > MAX_CLIENT_TEXT_TOKENS)
    throw new TiroError(`${what}: about ${tokens} tokens are over the limit of ${MAX_CLIENT_TEXT_TOKENS}.`);
}
