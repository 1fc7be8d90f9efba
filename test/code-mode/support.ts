import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { codeMode } from "../../src/features/code-mode/code-mode.ts";
import { LIMITS } from "../../src/features/code-mode/limits.ts";
import { call, customCall } from "../support/scripted-model.mjs";
import { TIRO } from "../support/world.mjs";

export const CURRENT = { slug: "gpt-6.3-astra" };
export const js = (source) => customCall("exec", source);
export const yielding = (source) => js(`// @exec: {"yield_time_ms": 0}\n${source}`);
export const wait = (cellId, options = {}) =>
  call("wait", { cell_id: String(cellId), yield_time_ms: 60_000, ...options });

/** A result without its wall time. */
export const brief = (output) => output.replace(/\nWall time \d+\.\d seconds\nOutput:\n\n?/, "|");

/** Opens an attended code-mode thread in this process, with some limits of its own, and starts a turn. */
export async function startTurn(
  w,
  script,
  { limits = {}, top = 'sandbox_mode = "danger-full-access"' } = {},
) {
  const { requests } = await w.model(script, { ...CURRENT, top });
  const engine = new Engine({
    env: w.env,
    installation: { distFolder: dirname(TIRO) },
    features: [(context) => codeMode(context, { ...LIMITS, ...limits })],
  });
  const request = { start: { type: "new" }, ephemeral: false, isAttended: true, source: "test" };
  const thread = await engine.openThread(engine.readConfig({ cwd: w.cwd }), request);
  const events = thread.events[Symbol.asyncIterator]();

  async function next(type) {
    for (let step = await events.next(); !step.done; step = await events.next()) {
      if (step.value.type === type) return step.value;
    }
    return undefined;
  }
  onTestFinished(async () => {
    thread.submit({ type: "shutdown" });
    await next();
  });

  const send = () => thread.submit({ type: "input", input: [{ type: "text", text: "go" }] });
  send();
  return { thread, requests, next, send };
}

/** The results of a whole turn. */
export async function resultsOf(w, script, options) {
  const { next, requests } = await startTurn(w, script, options);
  const { end } = await next("turnCompleted");
  if (end.status !== "completed") throw new Error(JSON.stringify(end));
  return requests.at(-1).outputs.map(brief);
}
