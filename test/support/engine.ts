import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { TIRO } from "./world.mjs";

/** Opens a thread in this process, and plays its front end. */
export async function openClient(w, request = {}) {
  const engine = new Engine({ env: w.env, installation: { distFolder: dirname(TIRO) }, features: [] });
  const config = engine.readConfig({ cwd: w.cwd, ...request });
  const thread = await engine.openThread(config, {
    start: { type: "new" },
    ephemeral: false,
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

  const send = (text, fields = {}) =>
    thread.submit({ type: "input", input: [{ type: "text", text }], ...fields });
  return { thread, seen, next, send, close };
}
