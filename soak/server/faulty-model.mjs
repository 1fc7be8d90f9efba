// A model that asks for each of its commands until the history shows that it has run, behind a faulty server.
import { REPLY_FAULTS, streamFaults } from "./faults.mjs";
import { readHistory } from "./history.mjs";
import { WIRES } from "./wires.mjs";

export const ANSWER = "Every command has run.";
const HAS_RUN = /Process (exited|running)/;

const commandFor = (name) => `echo ${name} >> ran`;

export class FaultyModel {
  /** The name of each request's fault, or "none". */
  log = [];
  #task;
  #random;
  /** The last reply, if its stream got no ending, and the number of calls before it. */
  #unended;
  /** The last reply that had calls and no fault. */
  #succeeded;

  /** `task` is `{ wire, names, faultRate }`. */
  constructor(task, random) {
    this.#task = task;
    this.#random = random;
  }

  /** Says what to send for a request. `isHeld` means that the server has supplied the start of its history. */
  plan(body, { isWebSocket = false, isHeld = false } = {}) {
    const { wire, faultRate } = this.#task;
    const random = this.#random;
    const calls = readHistory(wire, body, isHeld);
    const replay = this.#replay(calls);
    const stale = !replay && this.#stale(calls);
    const reply = replay || stale || this.#reply(calls);

    const onStream = streamFaults({ wire, isWebSocket }, random);
    const names = Object.keys({ ...onStream, ...(!replay && !stale && REPLY_FAULTS) });
    const fault = random.chance(faultRate) ? random.pick(names) : "none";
    if (replay || stale) this.log.push(`repeat: a ${replay ? "broken" : "successful"} response`);
    this.log.push(fault);
    this.#succeeded = fault === "none" && !replay && !stale && reply.calls.length > 0 ? reply : undefined;

    REPLY_FAULTS[fault]?.(reply, random, calls);
    const { body: frames, ending } = WIRES[wire].frames(reply);
    const plan = { wire: WIRES[wire], reply, frames: [...frames, ...ending], bodyLength: frames.length };
    onStream[fault]?.(plan, random);
    const mayBeReplayed = (plan.isUnended || reply.isCut) && reply.calls.length > 0;
    if (!plan.refusal) this.#unended = mayBeReplayed ? { reply, callsBefore: calls.length } : undefined;
    return plan;
  }

  /** On a busy machine, requests that Tiro has given up arrive late, so the history must agree too. */
  #replay(calls) {
    if (!this.#unended || !this.#random.chance(0.7)) return undefined;
    const { reply, callsBefore } = this.#unended;
    const isOfReply = (call) => reply.calls.some(({ id }) => id === call.id);
    return calls.slice(callsBefore).every(isOfReply) ? { ...reply, isCut: false } : undefined;
  }

  /** As a cache in front of the server might send it, once its calls are in the history. */
  #stale(calls) {
    const reply = this.#succeeded;
    const isKnown = ({ id, input }) => calls.some((call) => call.id === id && call.command === input.cmd);
    return reply?.calls.every(isKnown) && this.#random.chance(this.#task.faultRate / 4) ? reply : undefined;
  }

  #reply(calls) {
    const random = this.#random;
    const id = String(this.log.length);
    const due = this.#task.names
      .map(commandFor)
      .filter((cmd) => !calls.some(({ command, result }) => command === cmd && HAS_RUN.test(result)))
      .slice(0, 1 + random.below(3));
    const comment = random.chance(0.5) ? "Working: 世界." : "";
    return {
      id,
      thought: random.chance(0.5) ? "Let me see." : "",
      text: due.length === 0 ? ANSWER : comment,
      calls: due.map((cmd, index) => ({
        id: `call_${id.padStart(16, "x")}_${index}`,
        input: { cmd, yield_time_ms: 30_000 },
      })),
    };
  }
}
