import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { createEngine } from "../../src/wiring.ts";
import { TIRO } from "./world.mjs";

/** Opens a thread with every feature, in this process. */
export async function openWired(w, start = { type: "new" }) {
  const engine = createEngine(w.env, dirname(TIRO));
  const request = { start, ephemeral: false, isAttended: false, source: "test" };
  const thread = await engine.openThread(engine.readConfig({ cwd: w.cwd }), request);
  const events = thread.events[Symbol.asyncIterator]();

  /** Submits an operation, and gives the events up to the end of its turn. */
  async function run(operation = { type: "input", input: [{ type: "text", text: "go" }] }) {
    thread.submit(operation);
    const seen = [];
    for (let step = await events.next(); !step.done; step = await events.next()) {
      seen.push(step.value);
      if (step.value.type === "turnCompleted") break;
    }
    return seen;
  }
  const close = () => run({ type: "shutdown" });
  onTestFinished(close);
  return { thread, run, close };
}

/** One turn against `script`, with the model's requests and the completed items. */
export async function wiredTurn(w, script, options) {
  const { requests } = await w.model(script, options);
  const events = await (await openWired(w)).run();
  const items = events.filter(({ type }) => type === "itemCompleted").map(({ item }) => item);
  return { requests, events, items, end: events.at(-1).end };
}
