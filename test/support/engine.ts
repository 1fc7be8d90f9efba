import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { createEngine } from "../../src/wiring.ts";
import { TIRO } from "./world.mjs";

export const engineOf = (w) => createEngine(w.env, dirname(TIRO));

/** Opens a thread in this process, and plays its front end. */
export async function openClient(w, config = {}, request = {}, engine = engineOf(w)) {
  const thread = await engine.startThread(
    { cwd: w.cwd, ...config },
    { start: { type: "new" }, ephemeral: false, isAttended: true, source: "test", ...request },
  );
  const iterator = thread.events[Symbol.asyncIterator]();
  const seen = [];

  /** Reads on to the next event of one of these types; with none, to the end. */
  async function next(...types) {
    for (let step = await iterator.next(); !step.done; step = await iterator.next()) {
      seen.push(step.value);
      if (types.includes(step.value.type)) return step.value;
    }
    return undefined;
  }

  async function close() {
    thread.submit({ type: "shutdown" });
    await next();
  }
  onTestFinished(close);

  /** Runs a turn, answering each approval with what `choose` returns for it. Returns the requests. */
  async function turn(choose = (request) => request.choices[0]) {
    const requests = [];
    send("go");
    for (;;) {
      const { request } = await next("approvalRequested", "turnCompleted");
      if (!request) return requests;
      requests.push(request);
      thread.submit({ type: "answerApproval", requestId: request.id, answer: await choose(request) });
    }
  }

  /** Submits an op, or else text, and returns the end of its turn or its refusal. */
  async function run(op) {
    if (typeof op === "string") send(op);
    else thread.submit(op);
    const event = await next("turnCompleted", "submissionRefused");
    return event.end ?? event;
  }

  const decisions = (kind) =>
    seen.flatMap(({ decision }) => (decision?.kind === kind ? `${decision.outcome} by ${decision.by}` : []));
  const send = (text, fields = {}) =>
    thread.submit({ type: "input", input: [{ type: "text", text }], ...fields });
  return { engine, thread, seen, next, send, turn, run, decisions, close };
}

/** What `openClient` needs to go on with a stored thread. */
export const resuming = (id) => ({ start: { type: "resume", query: { type: "named", idOrName: id } } });
