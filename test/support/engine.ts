import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { reviewerFeature } from "../../src/features/reviewer/feature.ts";
import { TIRO } from "./world.mjs";

/** Opens a thread in this process, and plays its front end. */
export async function openClient(w, request = {}) {
  const engine = new Engine({
    env: w.env,
    installation: { distFolder: dirname(TIRO) },
    features: [reviewerFeature],
  });
  const config = engine.readConfig({ cwd: w.cwd, ...request });
  const thread = await engine.openThread(config, {
    start: { type: "new" },
    ephemeral: false,
    isAttended: true,
    source: "test",
  });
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

  const send = (text, fields = {}) =>
    thread.submit({ type: "input", input: [{ type: "text", text }], ...fields });
  return { thread, seen, next, send, turn, close };
}
