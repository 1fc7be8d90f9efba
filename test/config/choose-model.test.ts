import { describe, expect } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../src/config/built-in-providers.ts";
import { test } from "../support/fixtures.ts";
import { failure, load, trustEntry } from "./load.ts";

const named = (w, model, env, options) => load(w, { flags: { model }, env, ...options }).model;
const KEY = { type: "bearer", token: "k" };

describe("a provider's name before the model's", () => {
  test.for([
    ["openai", { OPENAI_API_KEY: "k" }, "https://api.openai.com/v1", "responses"],
    ["anthropic", { ANTHROPIC_API_KEY: "k" }, "https://api.anthropic.com/v1", "anthropic"],
    ["gemini", { GOOGLE_API_KEY: "k" }, "https://generativelanguage.googleapis.com/v1beta/openai", "chat"],
    ["openrouter", { OPENROUTER_API_KEY: "k" }, "https://openrouter.ai/api/v1", "chat"],
    ["deepseek", { DEEPSEEK_API_KEY: "k" }, "https://api.deepseek.com/v1", "chat"],
    [
      "azure",
      { AZURE_OPENAI_API_KEY: "k", AZURE_OPENAI_ENDPOINT: "https://r.openai.azure.com/" },
      "https://r.openai.azure.com/openai/v1",
      "responses",
    ],
    [
      "amazon-bedrock",
      { AWS_BEARER_TOKEN_BEDROCK: "k", AWS_REGION: "eu-west-1" },
      "https://bedrock-mantle.eu-west-1.api.aws/openai/v1",
      "responses",
    ],
    ["lmstudio", { LM_API_TOKEN: "k" }, "http://127.0.0.1:1234/v1", "chat"],
    ["llamacpp", { LLAMA_API_KEY: "k", LLAMA_ARG_PORT: "81" }, "http://127.0.0.1:81/v1", "chat"],
    ["vllm", { VLLM_API_KEY: "k" }, "http://127.0.0.1:8000/v1", "chat"],
  ])("picks %s", ([id, env, baseUrl, wireApi], { w }) => {
    const { slug, provider } = named(w, `${id}/maker/name`, env);
    expect({ slug, provider }).toMatchObject({
      slug: "maker/name",
      provider: { id, baseUrl, wireApi, auth: KEY },
    });
    expect(provider.keyHeader).toBe(id === "azure" ? "api-key" : undefined);
    expect(provider.websocket !== undefined).toBe(id === "openai");
  });

  test.for([
    "model_provider=openrouter",
    "model_provider=openai",
    "openai_base_url=http://gateway.example/v1",
  ])("is part of the name with %s", (setting, { w }) => {
    const { slug, provider } = named(w, "anthropic/x", { ANTHROPIC_API_KEY: "k" }, { overrides: [setting] });
    expect([slug, provider.id === "anthropic"]).toEqual(["anthropic/x", false]);
  });

  test("picks nothing from a project's config", ({ w }) => {
    w.write("~/.codex/config.toml", trustEntry(w.cwd));
    w.write(".codex/config.toml", 'model = "deepseek/x"');
    expect(load(w, { env: { DEEPSEEK_API_KEY: "k" } }).model).toMatchObject({
      slug: "deepseek/x",
      provider: { id: "openai" },
    });
  });

  test("says what is missing", ({ w }) => {
    expect(named(w, "anthropic/x", { OPENAI_API_KEY: "k" }).provider.auth.message).toContain(
      "ANTHROPIC_API_KEY",
    );
    expect(failure(w, { flags: { model: "azure/x" } })).toContain("AZURE_OPENAI_ENDPOINT");
    expect(failure(w, { flags: { model: "amazon-bedrock/x" }, env: { AWS_REGION: "a.example/" } })).toContain(
      "AWS_REGION",
    );
  });
});

test.for([
  ["0.0.0.0", "http://127.0.0.1:11434/v1"],
  [":81", "http://127.0.0.1:81/v1"],
  ["[::1]:81", "http://[::1]:81/v1"],
  ["box", "http://box:11434/v1"],
  ["https://box.example/", "https://box.example/v1"],
])("OLLAMA_HOST=%s means %s", ([OLLAMA_HOST, baseUrl], { w }) => {
  expect(named(w, "ollama/x", { OLLAMA_HOST }).provider.baseUrl).toBe(baseUrl);
});

test("a table written for Codex takes nothing from the built-in provider of its name", ({ w }) => {
  const table = '[model_providers.gemini]\nbase_url = "http://gateway.example"\n';
  const providerWith = (text) => {
    w.write("~/.codex/config.toml", text);
    return named(w, "gemini/x", { GEMINI_API_KEY: "k" }).provider;
  };
  expect(providerWith(table)).toMatchObject({ wireApi: "chat", auth: KEY });
  expect(providerWith(`${table}name = "Mine"`)).toMatchObject({
    wireApi: "responses",
    auth: { type: "none" },
  });
});

describe("with nothing configured", () => {
  const env = { DEEPSEEK_API_KEY: "k", ANTHROPIC_API_KEY: "k" };

  test("the first key decides, and OpenAI's comes first", ({ w }) => {
    expect(load(w, { env }).model).toMatchObject({
      provider: { id: "anthropic" },
      picked: expect.any(String),
    });
    const { provider, picked } = load(w, { env: { ...env, OPENAI_API_KEY: "k" } }).model;
    expect([provider.id, picked]).toEqual(["openai", undefined]);
  });

  test("a model's name, or a damaged key for OpenAI, leaves nothing to pick", ({ w }) => {
    for (const model of [
      named(w, "gpt-5.5", env),
      load(w, { env: { ...env, OPENAI_API_KEY: "a\nb" } }).model,
    ]) {
      expect([model.provider.id, model.search]).toEqual(["openai", undefined]);
    }
  });

  test("only servers on this machine are looked for", ({ w }) => {
    const { servers } = load(w, { env: { OLLAMA_HOST: "box.example", VLLM_BASE_URL: "not a host" } }).model
      .search;
    expect(servers.map(({ provider }) => provider.id)).toEqual(["lmstudio", "llamacpp"]);
  });

  test("requirements limit every way of choosing", ({ w }) => {
    w.write("../etc/codex/requirements.toml", 'allowed_model_providers = ["openai", "deepseek"]');
    expect(load(w, { env }).model.provider.id).toBe("deepseek");
    expect(load(w).model.search.servers).toEqual([]);
    expect(named(w, "anthropic/x", env).provider.id).toBe("openai");
    expect(failure(w, { local: true })).toContain("rules out --local");
  });
});

test("no provider's key reaches a command", ({ w }) => {
  const names = BUILT_IN_PROVIDERS.flatMap(({ keyVariables = [] }) => keyVariables);
  const env = Object.fromEntries([...names, "KEPT"].map((name) => [name, "k"]));
  expect(load(w).shell.filterEnvironment(env)).toEqual({ KEPT: "k" });
});

describe("a token command", () => {
  const configure = (w, auth) =>
    w.write(
      "~/.tiro/config.toml",
      `model_provider = "azure"\n[model_providers.azure]\nbase_url = "https://a.example"\n${auth}`,
    );

  test("starts from its config's folder, never from the project", ({ w }) => {
    configure(w, 'auth = { command = "./token", args = ["a"] }');
    const { auth, keyHeader } = load(w).model.provider;
    expect(keyHeader).toBeUndefined();
    expect(auth).toEqual({
      type: "command",
      command: w.path("~/.tiro/token"),
      args: ["a"],
      cwd: w.path("~/.tiro"),
      timeoutMs: 5000,
      refreshIntervalMs: 300_000,
    });
    const overrides = ["model_providers.azure.auth.command=bin/token"];
    expect(load(w, { overrides }).model.provider.auth).toMatchObject({
      command: w.path("~/bin/token"),
      cwd: w.home,
    });
  });

  test.for([
    ["auth.args = []", "needs a command"],
    ['auth.command = "token"\nenv_key = "K"', "cannot be used with env_key"],
  ])("%j is refused", ([auth, reason], { w }) => {
    configure(w, auth);
    expect(failure(w)).toContain(reason);
  });
});
