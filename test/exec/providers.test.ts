import fs from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect } from "vitest";
import { parseCommandLine } from "../../src/frontends/cli/parse.ts";
import { ProgressBar } from "../../src/frontends/progress-bar.ts";
import { test } from "../support/fixtures.ts";
import { chat, say, startModel } from "../support/scripted-model.mjs";

/** A server that answers `routes`, and every chat request with "hi". */
async function serve(w, routes) {
  const chats = [];
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : undefined;
    if (request.url === "/v1/chat/completions") {
      chats.push(body);
      return chat([{ content: "hi" }])(request, response);
    }
    const answer = routes[request.url]?.(body);
    response.writeHead(answer ? 200 : 404).end(JSON.stringify(answer ?? {}));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  w.defer(() => server.close());
  return { port: server.address().port, chats };
}

/** Moves every server that Tiro looks for to one of the test's own. Those not named have no models. */
async function localServers(w, routes = {}) {
  const ids = ["ollama", "lmstudio", "llamacpp", "vllm"];
  const [ollama, lmstudio, llamacpp, vllm] = await Promise.all(ids.map((id) => serve(w, routes[id] ?? {})));
  Object.assign(w.env, {
    OLLAMA_HOST: `127.0.0.1:${ollama.port}`,
    LM_STUDIO_API_BASE: `http://127.0.0.1:${lmstudio.port}/v1`,
    LLAMA_ARG_PORT: String(llamacpp.port),
    VLLM_BASE_URL: `http://127.0.0.1:${vllm.port}`,
  });
  return { ollama, lmstudio, llamacpp, vllm };
}

function ollama(window) {
  const loaded = [];
  const present = ["big:120b-cloud", "nomic-embed-text:latest", "qwen3:latest"];
  return {
    "/api/tags": () => ({ models: present.map((name) => ({ name })) }),
    "/api/ps": () => ({ models: loaded.map((name) => ({ name, context_length: window })) }),
    "/api/generate": ({ model }) => ({ done: loaded.push(model) > 0 }),
    "/api/show": () => ({ capabilities: ["tools"] }),
  };
}
const listing = (path, ...data) => ({ [path]: () => ({ data }) });
const LM_STUDIO = listing(
  "/api/v0/models",
  { id: "idle", state: "not-loaded", max_context_length: 131_072 },
  { id: "gemma", state: "loaded", max_context_length: 131_072, loaded_context_length: 8192 },
);

describe("with nothing configured", () => {
  test("a running Ollama is picked, and its small window is found out", async ({ w }) => {
    const servers = await localServers(w, { ollama: ollama(4096), lmstudio: LM_STUDIO });
    const { code, stderr } = await w.run(["exec", "go"]);
    expect([code, servers.ollama.chats[0].model]).toEqual([0, "qwen3:latest"]);
    expect(stderr).toContain("Using qwen3:latest on ollama");
    expect(stderr).toMatch(/window of 4096 tokens.*OLLAMA_CONTEXT_LENGTH/);
    expect(stderr).toContain("cost: free");
    expect(w.decisions()).toContainEqual(
      expect.objectContaining({ kind: "model", outcome: "picked", subject: "ollama/qwen3:latest" }),
    );
  });

  test("another program on llama.cpp's port is passed over", async ({ w }) => {
    const servers = await localServers(w, {
      llamacpp: listing("/v1/models", { id: "gpt-4", owned_by: "openai" }),
      vllm: listing("/v1/models", { id: "mine", owned_by: "vllm", max_model_len: 65_536 }),
    });
    await w.run(["exec", "go"]);
    expect([servers.llamacpp.chats.length, servers.vllm.chats[0].model]).toEqual([0, "mine"]);
  });

  test.for([[[]], [["--oss"]]])("and no server, exec %j offers --local", async ([flags], { w }) => {
    await localServers(w);
    expect(await w.run(["exec", ...flags, "go"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--local"),
    });
  });
});

test("--oss finds LM Studio, and the model that it has loaded", async ({ w }) => {
  const servers = await localServers(w, { lmstudio: LM_STUDIO });
  const { stderr } = await w.run(["exec", "--oss", "go"]);
  expect(servers.lmstudio.chats[0].model).toBe("gemma");
  expect(stderr).toContain("window of 8192 tokens");
});

test("a window in the config that Ollama does not serve draws a warning", async ({ w }) => {
  await localServers(w, { ollama: ollama(40_000) });
  const { stderr } = await w.run([
    "exec",
    "-m",
    "ollama/qwen3:latest",
    "-c",
    "model_context_window=90000",
    "go",
  ]);
  expect(stderr).toContain("40000 tokens, which is less than model_context_window");
});

test("cost adds up over a resumed thread, until a price is unknown", async ({ w }) => {
  const model = await startModel(() => say("hi"));
  w.defer(model.close);
  w.write("~/.tiro/config.toml", `openai_base_url = "${model.url}"`);
  w.env.OPENAI_API_KEY = "sk-test";
  const resume = (...flags) => w.run(["exec", "resume", "--last", ...flags, "more"]);

  expect((await w.run(["exec", "-m", "gpt-5.5", "go"])).stderr).toContain(
    "tokens used: 110 (and 0 cached), cost: $0.00080",
  );
  expect((await resume("--json", "-m", "gpt-5-mini")).events.at(-1)).toMatchObject({
    usage: { input_tokens: 200 },
    cost_usd: expect.closeTo(0.000845, 9),
    turn_usage: { input_tokens: 100 },
    turn_cost_usd: expect.closeTo(0.000045, 9),
  });
  expect((await resume("-m", "unlisted")).stderr).toContain(
    "in the whole thread: 330 (and 0 cached), cost: unknown",
  );
});

test("a token command runs once, though the server is first asked for its models", async ({ w }) => {
  w.write("~/.tiro/token", "#!/bin/sh\necho run >> runs\necho fresh-token\n", 0o755);
  const model = await startModel([say("hi")]);
  w.defer(model.close);
  w.write(
    "~/.tiro/config.toml",
    `[model_providers.mine]\nbase_url = "${model.url}"\nauth.command = "./token"`,
  );
  await w.run(["exec", "-m", "mine/unlisted", "go"]);
  expect([model.requests[0].headers.authorization, w.read("~/.tiro/runs")]).toEqual([
    "Bearer fresh-token",
    "run\n",
  ]);
});

test("tiro models shows the catalog and the running servers", async ({ w }) => {
  await localServers(w, { lmstudio: LM_STUDIO });
  const { models } = JSON.parse((await w.run(["models", "--json"])).stdout);
  const find = (name) => models.find(({ model }) => model === name);
  expect(find("gpt-5.5")).toMatchObject({
    provider: "openai",
    contextWindow: 272_000,
    prices: { input: 5, output: 30 },
  });
  expect(find("codex-auto-review").prices).toBeNull();
  expect(find("gemma")).toMatchObject({
    provider: "lmstudio",
    contextWindow: 8192,
    prices: { input: 0 },
    isServed: true,
  });
  const { stdout } = await w.run(["models", "--provider", "anthropic"]);
  expect(stdout).toMatch(/claude-haiku-4-5 +200,000 +yes +1 +0.1 +5 /);
  expect(stdout.match(/claude-\S+/)[0]).toBe("claude-sonnet-5-5");
  expect(await w.run(["models", "--provider", "vllm"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("404"),
  });
});

describe("tiro login", () => {
  const SAMPLE = fs.readFileSync(new URL("../config/samples/auth-v1.json", import.meta.url), "utf8");
  const login = (w, input, ...flags) => w.run(["login", "--with-api-key", ...flags], { input });

  test("saves keys privately, in the stored format, until logout", async ({ w }) => {
    expect(await w.run(["login", "status"])).toMatchObject({ code: 1, stderr: "Not logged in\n" });
    await login(w, "sk-sample-openai\r\n");
    await login(w, "sk-sample-anthropic", "--provider", "anthropic");
    expect(w.read("~/.tiro/auth.json")).toBe(SAMPLE);
    expect(fs.statSync(w.path("~/.tiro/auth.json")).mode & 0o777).toBe(0o600);

    expect((await w.run(["logout", "--provider", "openai"])).stderr).toBe("Successfully logged out\n");
    expect(await w.run(["login", "status", "--provider", "anthropic"])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("API key configured - ***\n"),
    });
    await w.run(["logout"]);
    expect(w.exists("~/.tiro/auth.json")).toBe(false);
  });

  test("never changes Codex's file, even in a shared home", async ({ w }) => {
    const content = '{"OPENAI_API_KEY":"sk-abcdefghijklmnopqrs"}';
    w.write("~/.codex/auth.json", content);
    expect((await w.run(["login", "status"])).stderr).toContain("API key configured - sk-abcde***opqrs");
    expect((await w.run(["logout"])).stderr).toContain("still finds a key");
    w.env.TIRO_HOME = w.path("~/.codex");
    expect([(await w.run(["logout"])).code, (await login(w, "new")).code]).toEqual([1, 1]);
    expect(w.read("~/.codex/auth.json")).toBe(content);
  });

  test.for([
    ["", [], 1, "No API key provided"],
    ["secret\nsecret", [], 1, "line break"],
    ["secret", ["--provider", "antropic"], 1, "unknown provider"],
    ["", ["secret"], 2, "Pipe a key"],
  ])("refuses %j with %j", async ([input, flags, code, reason], { w }) => {
    const run = await login(w, input, ...flags);
    expect(run).toMatchObject({ code, stderr: expect.stringContaining(reason) });
    expect([run.stderr.includes("secret"), w.exists("~/.tiro/auth.json")]).toEqual([false, false]);
  });
});

describe("--local", () => {
  test.for([
    [["exec", "--local", "fix src/a.ts"], "", ["fix src/a.ts"]],
    [["--local", "exec", "go"], "", ["go"]],
    [["exec", "--local", "my model.gguf", "go"], "my model.gguf", ["go"]],
    [["exec", "--local", "owner/name:Q4_K_M", "a/b"], "owner/name:Q4_K_M", ["a/b"]],
    [["exec", "--local=x", "a/b"], "x", ["a/b"]],
    [["exec", "--local", "--json", "a/b"], "", ["a/b"]],
    [["exec", "--local", "--", "a/b"], "", ["a/b"]],
  ])("in %j names %j", ([argv, model, operands]) => {
    const { args } = parseCommandLine(argv);
    expect([args.value("local"), args.operands]).toEqual([model, operands]);
  });

  test("names a file that is not there, and leaves no thread", async ({ w }) => {
    const run = await w.run(["exec", "--local", "absent.gguf", "go"]);
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("absent.gguf") });
    expect(w.rollouts()).toEqual([]);
  });

  test("logs a download's progress in tenths", () => {
    const lines = [];
    const bar = new ProgressBar({ isTTY: false, write: (line) => lines.push(line) });
    for (let done = 0; done <= 5e6; done += 1000) bar.progress("weights", done, 5e6);
    expect([lines.length, lines[5]]).toEqual([11, "[##########----------]  50% of 5 MB  weights\n"]);
  });
});
