// The real process that holds the model, around a scripted stand-in for the native library.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { openEmbeddedModel } from "../../../src/model/embedded/open.ts";
import { toPrompt } from "../../../src/model/embedded/prompt.ts";
import { runtimeFolder } from "../../../src/model/embedded/runtime.ts";
import { argumentsSchema, documentedSchema, inDialect } from "../../../src/model/embedded/schema.ts";
import { textMessage } from "../../../src/protocol/history.ts";
import { test } from "../../support/fixtures.ts";
import { processesWith, TIRO, until } from "../../support/world.mjs";

const PARAMETERS = {
  type: "object",
  properties: { cmd: { type: "string" }, tty: { type: "boolean", description: "A terminal." } },
  required: ["cmd"],
  additionalProperties: false,
};
const REQUEST = {
  threadId: "t",
  instructions: "Be brief.",
  history: [textMessage("user", "hi")],
  tools: [{ kind: "function", name: "run", description: "Runs.", parameters: PARAMETERS }],
};
const says = (text, more = {}) => ({ chunks: [{ text }], ...more });
const CALLS = [{ functionName: "run", params: { cmd: "ls" } }];

function install(w, replies) {
  const runtime = runtimeFolder(w.path("~/.tiro"));
  w.write(join(runtime, "load.cjs"), fs.readFileSync(new URL("scripted-runtime.cjs", import.meta.url)));
  const weights = w.write(
    "~/tiny.gguf",
    `GGUF${typeof replies === "string" ? replies : JSON.stringify(replies)}`,
  );
  return { runtime, weights };
}

async function open(w, replies, config = {}) {
  const program = join(dirname(TIRO), "embedded.worker.cjs");
  const { model } = await openEmbeddedModel({ embedded: install(w, replies), ...config }, w.env, program);
  w.defer(() => model.close());
  return model;
}

async function collect(model, request = REQUEST) {
  const events = [];
  try {
    for await (const event of model.stream(request, new AbortController().signal)) events.push(event);
  } catch (error) {
    events.push({ type: "error", kind: error.failure?.kind, message: error.message });
  }
  return events;
}

const asked = (w) => w.read("~/tiny.gguf.log").trim().split("\n").map(JSON.parse);

describe("the embedded model", () => {
  test("streams reasoning, text, whole calls and usage, and is given no key", async ({ w }) => {
    const chunks = [{ segmentType: "thought", text: "hmm" }, { text: "\n" }, { text: "On " }, { text: "it" }];
    const model = await open(w, [{ chunks, functionCalls: CALLS }]);
    const events = await collect(model);

    expect(model.info).toMatchObject({ slug: "tiny", contextWindow: 32_768 });
    expect(events).toMatchObject([
      { type: "reasoningDelta", delta: "hmm" },
      { type: "textDelta", delta: "On " },
      { type: "textDelta", delta: "it" },
      { itemId: events[0].itemId, entry: { content: [{ text: "hmm" }], origin: "embedded/tiny" } },
      { itemId: events[1].itemId, entry: { role: "assistant", content: [{ text: "On it" }] } },
      { entry: { type: "function_call", name: "run", arguments: '{"cmd":"ls"}' } },
      { usage: { cachedInputTokens: 0, outputTokens: 9, reasoningOutputTokens: 3 } },
      { type: "completed" },
    ]);
    expect(asked(w)[0].maxParallelFunctionCalls).toBe(1);
    expect(asked(w)[0].env.MOCK_KEY).toBeUndefined();
  });

  test("keeps what it has evaluated from one step to the next", async ({ w }) => {
    const model = await open(w, [says("a"), says("b")]);
    const request = { ...REQUEST, instructions: "x".repeat(3000) };
    await collect(model, request);
    const { usage } = (await collect(model, request)).at(-2);
    expect(usage.cachedInputTokens).toBeGreaterThan(2800);
  });

  test("reports an overflow before it evaluates, and a reply that was cut", async ({ w }) => {
    const model = await open(w, [says("long", { stopReason: "maxTokens" })], { contextWindow: 1000 });
    expect(await collect(model, { ...REQUEST, instructions: "x".repeat(800) })).toMatchObject([
      { kind: "overflow" },
    ]);

    const [usage, error] = (await collect(model)).slice(-2);
    expect(error.kind).toBe("truncated");
    expect(usage.usage.inputTokens + asked(w)[0].maxTokens).toBeLessThan(1000);
  });

  test("with an output schema, calls tools freely and answers by the grammar", async ({ w }) => {
    const model = await open(w, [{ functionCalls: CALLS }, says("Sure: 4"), says("4")]);
    const request = { ...REQUEST, outputSchema: { type: "integer" } };
    expect((await collect(model, request))[0].entry.name).toBe("run");
    expect((await collect(model, request)).slice(0, 2)).toMatchObject([
      { delta: "4" },
      { entry: { content: [{ text: "4" }] } },
    ]);
    expect(asked(w).map(({ grammar }) => grammar)).toEqual([undefined, undefined, { type: "integer" }]);
  });

  test("stops on an interrupt, and serves the next request without loading again", async ({ w }) => {
    const model = await open(w, [says("a", { next: "hang" }), says("b")]);
    const stop = new AbortController();
    const read = async () => {
      for await (const _ of model.stream(REQUEST, stop.signal)) setImmediate(() => stop.abort("interrupt"));
    };
    await expect(read()).rejects.toBe("interrupt");
    expect((await collect(model))[0].delta).toBe("b");
    expect(new Set(asked(w).map(({ pid }) => pid)).size).toBe(1);
  });

  test("explains a crash, and starts anew for the next request", async ({ w }) => {
    const model = await open(w, [{ next: "crash" }]);
    expect(await collect(model)).toMatchObject([
      { kind: "rejected", message: expect.stringMatching(/SIGKILL.*memory/) },
    ]);
    install(w, "damaged");
    expect(await collect(model)).toMatchObject([{ kind: "rejected" }]);
    install(w, [says("back")]);
    expect((await collect(model))[0].delta).toBe("back");
  });

  test("names weights that cannot be loaded, and leaves no process", async ({ w }) => {
    await expect(open(w, "damaged")).rejects.toThrow(`Cannot load ${w.path("~/tiny.gguf")}: `);
    await until(() => processesWith(w.root).length === 0);
  });
});

describe("tiro exec --local", () => {
  test("runs a turn with a tool call, and exits", async ({ w }) => {
    const functionCalls = [{ functionName: "exec_command", params: { cmd: "echo $((6 * 7))" } }];
    const { weights } = install(w, [{ functionCalls }, says("done")]);
    const run = await w.run(["exec", "--json", "-s", "danger-full-access", "--local", weights, "go"]);
    expect([run.code, run.items.at(-1)?.text], run.stderr).toEqual([0, "done"]);
    expect(asked(w)[1].history.at(-1).response[0].result).toContain("42");
  });

  test("leaves no model running when it is killed", async ({ w }) => {
    const { weights, runtime } = install(w, [{ next: "hang" }]);
    const run = w.start(["exec", "--local", weights, "go"]);
    await until(() => w.exists("~/tiny.gguf.log") || run.child.exitCode !== null);
    expect(processesWith(runtime), run.stderr).toHaveLength(1);
    run.child.kill("SIGKILL");
    await until(() => processesWith(runtime).length === 0);
  });
});

test("a history becomes turns of user and model, with each result in its call", () => {
  const thought = (origin) => ({ type: "reasoning", summary: [], content: [{ text: origin }], origin });
  const history = [
    textMessage("developer", "Rules."),
    textMessage("user", "a"),
    { type: "message", role: "user", content: [{ type: "input_image", image_url: "data:" }] },
    thought("own"),
    thought("foreign"),
    { type: "function_call", call_id: "1", name: "run", arguments: "{broken" },
    { type: "custom_tool_call", call_id: "2", name: "apply_patch", input: "p" },
    { type: "custom_tool_call_output", call_id: "2", output: "two" },
    { type: "function_call_output", call_id: "1", output: [{ type: "input_text", text: "one" }] },
    textMessage("developer", "A note."),
  ];
  expect(toPrompt({ ...REQUEST, history }, "own").history).toMatchObject([
    { type: "system", text: "Be brief.\n\nRules." },
    { type: "user", text: expect.stringMatching(/^a\n\n.*image/) },
    {
      type: "model",
      response: [
        { segmentType: "thought", text: "own" },
        { params: { invalid_json: "{broken" }, result: "one", startsNewChunk: true },
        { params: { input: "p" }, result: "two", startsNewChunk: false },
      ],
    },
    { type: "user", text: "A note." },
    { type: "model", response: [] },
  ]);
});

describe("schemas", () => {
  test("optional arguments are described, and not forced", () => {
    expect(argumentsSchema(PARAMETERS)).toMatchObject({ additionalProperties: true, maxProperties: 2 });
    expect(Object.keys(argumentsSchema(PARAMETERS).properties)).toEqual(["cmd"]);
    expect(documentedSchema(PARAMETERS).properties.tty.description).toBe("Optional. A terminal.");
  });

  test.for([
    [
      { anyOf: [{ type: "string", format: "uri" }, { const: 1 }] },
      { oneOf: [{ type: "string" }, { const: 1 }] },
    ],
    [
      { type: ["array", "null"], items: { $ref: "#/definitions/a" } },
      { oneOf: [{ type: "array", items: { $ref: "#/$defs/a" } }, expect.objectContaining({ type: "null" })] },
    ],
    [{ type: "object" }, { type: "object", additionalProperties: true }],
    [{}, { oneOf: expect.arrayContaining([{ type: "array" }]) }],
  ])("%j is put in the library's dialect", ([schema, expected]) => {
    expect(inDialect(schema)).toEqual(expected);
  });
});
