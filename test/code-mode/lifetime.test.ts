import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { dirname } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { expect, onTestFinished } from "vitest";
import { compileEngine } from "../../src/features/code-mode/compile-engine.ts";
import { declarationOf } from "../../src/features/code-mode/declarations.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { openWired } from "../support/wired-thread.ts";
import { TIRO, until } from "../support/world.mjs";
import { brief, CURRENT, js, resultsOf, wait, yielding } from "./support.ts";

const PAUSE = "await new Promise((done) => setTimeout(done, 1))";
const FOR_EVER = "await new Promise((done) => setTimeout(done, 1e6))";

function watchWorkers() {
  const workers = [];
  const onWorker = ({ worker }) => workers.push(worker);
  subscribe("worker_threads", onWorker);
  onTestFinished(() => unsubscribe("worker_threads", onWorker));
  return workers;
}

test("a rejection that nothing handles is reported, and no other", async ({ w }) => {
  const failing = "tools.write_stdin({})";
  const unhandled = [
    `${failing}; await ${failing}.catch(() => {})`,
    'Promise.reject(new Error("lost"))',
    'Promise.resolve().then(() => { throw "lost" })',
    'Promise.all([(async () => { throw "lost" })()])',
  ];
  const handled = [
    `try { await ${failing} } catch {}`,
    `const p = Promise.reject(1); ${PAUSE}; try { await p } catch {}`,
    `await Promise.allSettled([${failing}, Promise.reject(1).finally(() => {})])`,
    `await Promise.all([${failing}, ${failing}]).catch(() => {})`,
    `for await (const _ of as_settled([${failing}]));`,
    `await (async () => ${failing})().then(null, () => {})`,
  ];
  const results = await resultsOf(w, [[...unhandled, ...handled].map((source) => js(source))]);
  const reported =
    /^Script completed\|A promise that the cell never awaited was rejected: .*(lost|session_id)/;
  expect(results).toEqual([
    ...unhandled.map(() => expect.stringMatching(reported)),
    ...handled.map(() => "Script completed|"),
  ]);
});

test("the first worker starts while the model thinks, and serves the first cell", async ({ w }) => {
  const workers = watchWorkers();
  const whenWarm = () => until(() => workers.length > 0).then(() => js("text(1)"));
  expect(await resultsOf(w, [whenWarm])).toEqual(["Script completed|1"]);
  expect(workers).toHaveLength(1);
});

test("a thread that has run no cell keeps no worker between its turns", async ({ w }) => {
  const workers = watchWorkers();
  const whenWarm = (count, step) => () => until(() => workers.length === count).then(() => step);
  await w.model([whenWarm(1, say("hello")), whenWarm(2, js("text(1)"))], CURRENT);
  const client = await openWired(w);
  await client.run();
  expect(workers[0].threadId).toBe(-1);
  await client.run();
  expect(workers.map(({ threadId }) => threadId > 0)).toEqual([false, true]);
});

test("a notice reaches the model with another cell's result, past the limit on output", async ({ w }) => {
  const step = (name) => `await tools.exec_command({ cmd: "touch ${name}" })`;
  const hold =
    'await tools.exec_command({ cmd: "until [ -e go ]; do sleep 0.02; done", yield_time_ms: 30000 })';
  const background = yielding(`${hold}; notify({ done: 1 }); ${step("notified")}; ${FOR_EVER}`);
  async function afterNotice() {
    w.write("go", "");
    await until(() => w.exists("notified"));
    return js('// @exec: {"max_output_tokens": 1}\ntext("x".repeat(999))');
  }
  const results = await resultsOf(w, [background, afterNotice]);
  expect(results[1]).toMatch(/truncated output.*Cell \d notified: \{"done":1\}$/s);
});

test("compiling the engine leaves V8 as it takes cached bytecode", () => {
  const before = cachedDataVersionTag();
  expect(compileEngine(dirname(TIRO))).toBeInstanceOf(WebAssembly.Module);
  expect(cachedDataVersionTag()).toBe(before);
});

test("a parameter of several types is declared with each", () => {
  const parameters = { type: "object", properties: { due: { type: ["string", "null"] } } };
  expect(declarationOf("add", { kind: "function", description: "", parameters })).toContain(
    "due?: string | null;",
  );
});

test("values, cells and ids outlast a change of model and tools, and no worker is left", async ({ w }) => {
  const workers = watchWorkers();
  const change = async () => {
    await client.thread.request("configure", {
      settings: { model: "gpt-6-sol", features: { view_image: false } },
    });
    return yielding(FOR_EVER);
  };
  const script = [
    js('store("k", typeof tools.view_image)'),
    change,
    js('text([load("k"), typeof tools.view_image])'),
    wait(2, { terminate: true }),
    yielding(FOR_EVER),
  ];
  const { requests } = await w.model(script, CURRENT);
  const client = await openWired(w);
  await client.run();
  await client.close();

  expect(requests.at(-1).body.model).toBe("gpt-6-sol");
  expect(requests.at(-1).outputs.slice(1).map(brief)).toEqual([
    "Script running with cell ID 2|",
    'Script completed|["function","undefined"]',
    "Script terminated|",
    "Script running with cell ID 4|",
  ]);
  expect(workers.map(({ threadId }) => threadId)).toEqual([-1, -1]);
});

test("an id is not used again after a compaction and a resume", async ({ w }) => {
  const { requests } = await w.model(
    [js("1"), js("2"), say("done"), say("summary"), yielding(FOR_EVER)],
    CURRENT,
  );
  const first = await openWired(w);
  await first.run();
  await first.run({ type: "compact" });
  await first.close();
  await w.run(["exec", "resume", "--last", "go on"]);
  expect(requests.at(-1).outputs.map(brief)).toEqual(["Script running with cell ID 3|"]);
});
