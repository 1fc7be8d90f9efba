// Hands the voice model's requests to the agent, and tells it what came of them. Input is all that it submits.
import * as v from "valibot";
import { truncateMiddle } from "../../context/truncate.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { parseJson } from "../../model/json.ts";
import type { VoiceCall, VoiceModel, VoiceTool } from "../../model/realtime/voice-model.ts";
import type { Event, TurnEnd } from "../../protocol/events.ts";
import { delegationText, type Speaker } from "../../protocol/extensions/voice.ts";

const DELEGATE = "background_agent";
const STAY_SILENT = "remain_silent";
/** The declared name, and those that voice models use in its place. */
const REQUEST_KEYS = ["prompt", "input_transcript", "input", "text", "query"];
const ANSWER_TOKENS = 1000;
const LINE_TOKENS = 250;
const TRANSCRIPT_LINES = 20;
const SUBJECT_TOKENS = 50;
const WAITS_FOR_USER =
  "The agent waits for the user, who must answer on the screen. You cannot answer for them.";

export const VOICE_TOOLS: readonly VoiceTool[] = [
  {
    name: DELEGATE,
    description:
      "Give the coding agent a task or a question. If it is at work, this corrects or adds to its task.",
    parameters: {
      type: "object",
      properties: {
        prompt: { type: "string", description: "What the user wants, in the user's own words." },
      },
      required: ["prompt"],
      additionalProperties: false,
    },
  },
  {
    name: STAY_SILENT,
    description: "Say nothing, because what you heard needs no answer.",
    parameters: { type: "object", properties: {}, additionalProperties: false },
  },
];

export class Delegations {
  readonly #context: FeatureContext;
  readonly #model: VoiceModel;
  readonly #relaysAnswers: boolean;
  readonly #takenCalls = new Set<string>();
  /** The ids of the calls that the thread has yet to accept, by submission. */
  readonly #submitted = new Map<string, string>();
  /** Those that the running turn has accepted. */
  readonly #running: string[] = [];
  #transcript: string[] = [];
  #answer: string | undefined;

  constructor(context: FeatureContext, model: VoiceModel, relaysAnswers: boolean) {
    this.#context = context;
    this.#model = model;
    this.#relaysAnswers = relaysAnswers;
  }

  /** The latest lines go with the next request, which may refer to them. */
  remember(role: Speaker, text: string): void {
    if (text.trim() === "") return;
    // On one line, no text can pose as the other speaker.
    const line = `${role}: ${truncateMiddle(text.trim().replace(/\s+/g, " "), LINE_TOKENS)}`;
    this.#transcript = [...this.#transcript, line].slice(-TRANSCRIPT_LINES);
  }

  takeCall({ id, name, arguments: written }: VoiceCall): void {
    if (!this.#isNew(id)) return;
    if (name === STAY_SILENT) this.#model.dismiss(id, "");
    else if (name === DELEGATE) this.#submit(id, requestIn(written), `the voice model called ${DELEGATE}`);
    else this.#refuse(id, name, "there is no such tool");
  }

  /** For a model that delegates with no tool. It may leave the request to what has just been said. */
  take(id: string, request: string): void {
    const lastSaid = this.#transcript.findLast((line) => line.startsWith("user: "))?.slice("user: ".length);
    if (this.#isNew(id)) this.#submit(id, request.trim() || (lastSaid ?? ""), "the voice model delegated it");
  }

  follow(event: Event): void {
    if (event.type === "inputAccepted") this.#running.push(...this.#takeSubmitted(event.submissionId));
    if (event.type === "submissionRefused")
      this.#report(
        this.#takeSubmitted(event.submissionId),
        `The agent refused the request: ${event.message}`,
      );
    if (event.type === "itemCompleted" && event.item.type === "agentMessage" && !event.item.cutShort)
      this.#answer = event.item.text;
    if (event.type === "turnCompleted") this.#endTurn(event.end);
    const isQuestion = event.type === "approvalRequested" || event.type === "inquiryRequested";
    if (isQuestion && this.#running.length > 0) this.#tell(WAITS_FOR_USER, true);
  }

  #isNew(id: string): boolean {
    return !this.#takenCalls.has(id) && Boolean(this.#takenCalls.add(id));
  }

  #submit(id: string, request: string, reason: string): void {
    if (request === "") {
      this.#refuse(id, DELEGATE, "the request was empty");
      return;
    }
    const { report, thread } = this.#context;
    const subject = truncateMiddle(request, SUBJECT_TOKENS);
    report.decide({ kind: "voice", by: "model", outcome: "delegated", subject, reason });
    const text = delegationText(request, this.#transcript.splice(0).join("\n"));
    this.#submitted.set(thread.submit({ type: "input", input: [{ type: "text", text }] }), id);
  }

  #refuse(id: string, name: string, reason: string): void {
    const subject = truncateMiddle(name, SUBJECT_TOKENS);
    this.#context.report.decide({ kind: "voice", by: "code", outcome: "refused", subject, reason });
    this.#model.dismiss(id, `Nothing was done: ${reason}.`);
  }

  #takeSubmitted(submissionId: string): string[] {
    const callId = this.#submitted.get(submissionId);
    this.#submitted.delete(submissionId);
    return callId === undefined ? [] : [callId];
  }

  #endTurn(end: TurnEnd): void {
    const answer = this.#answer;
    this.#answer = undefined;
    const callIds = this.#running.splice(0);
    // The voice hears of the answer to a typed request too, but does not read it out.
    if (callIds.length === 0 && answer) this.#tell(answer, false);
    this.#report(callIds, outcomeOf(end, answer));
  }

  #report(callIds: readonly string[], outcome: string): void {
    if (callIds.length === 0) return;
    this.#model.conclude(callIds, this.#relaysAnswers ? truncateMiddle(outcome, ANSWER_TOKENS) : undefined);
  }

  #tell(text: string, isAloud: boolean): void {
    if (this.#relaysAnswers) this.#model.relay(truncateMiddle(text, ANSWER_TOKENS), isAloud);
  }
}

function requestIn(callArguments: string): string {
  const fields = parseJson(callArguments);
  if (!v.is(v.record(v.string(), v.unknown()), fields)) return callArguments.trim();
  const known = REQUEST_KEYS.map((key) => fields[key]).filter((value) => typeof value === "string");
  if (known.length === 0 && Object.keys(fields).length > 0) return callArguments.trim();
  return known.map((text) => text.trim()).find(Boolean) ?? "";
}

function outcomeOf(end: TurnEnd, answer: string | undefined): string {
  if (end.status === "failed") return `The agent failed: ${end.error.message}`;
  if (end.status === "interrupted") return "The agent was interrupted before it had finished.";
  return answer || "The agent has finished, and said nothing.";
}
