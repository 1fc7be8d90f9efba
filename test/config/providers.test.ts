import { describe, expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { failure, load } from "./load.ts";

const URL_LINE = 'base_url = "http://127.0.0.1:1/v1/"\n';
const authOf = (w, env) => load(w, { env }).model.provider.auth;

function useProvider(w, table) {
  w.write("~/.codex/config.toml", `model_provider = "mine"\n[model_providers.mine]\n${table}`);
}

describe("openai", () => {
  test("is the default, and can be moved", ({ w }) => {
    expect(load(w).model.provider).toMatchObject({
      id: "openai",
      baseUrl: "https://api.openai.com/v1",
      wireApi: "responses",
      requestMaxRetries: 4,
      streamMaxRetries: 5,
      streamIdleTimeoutMs: 300000,
    });
    const overrides = ['openai_base_url="http://127.0.0.1:1/v1"'];
    expect(load(w, { overrides }).model.provider.baseUrl).toBe("http://127.0.0.1:1/v1");
  });

  test("takes its key from the first source that has one", ({ w }) => {
    expect(authOf(w)).toEqual({ type: "missing", message: expect.stringContaining("Set OPENAI_API_KEY") });
    w.write("~/.codex/auth.json", '{"auth_mode":"apikey","OPENAI_API_KEY":"codex-file"}');
    expect(authOf(w).token).toBe("codex-file");
    w.write("~/.tiro/auth.json", '{"OPENAI_API_KEY":"tiro-file"}');
    expect(authOf(w, { OPENAI_API_KEY: " " }).token).toBe("tiro-file");
    expect(authOf(w, { OPENAI_API_KEY: "openai\r\n", CODEX_API_KEY: "" }).token).toBe("openai");
    expect(authOf(w, { OPENAI_API_KEY: "openai", CODEX_API_KEY: "codex" }).token).toBe("codex");
  });

  test.for([
    ['{"OPENAI_API_KEY":null,"tokens":{"access_token":"secret"}}', "signed in through ChatGPT"],
    ['{"OPENAI_API_KEY":secret', "auth.json is damaged"],
    ['{"OPENAI_API_KEY":"secret\\nsecret"}', "has a line break"],
  ])("explains why %s is of no use, without quoting it", ([content, cause], { w }) => {
    w.write("~/.codex/auth.json", content);
    expect(authOf(w).message).toContain(cause);
    expect(authOf(w).message).not.toContain("secret");
  });
});

describe("a configured provider", () => {
  test("has all its settings", ({ w }) => {
    const table = `
      wire_api = "chat"
      env_key = "MOCK_KEY"
      query_params = { version = "1" }
      http_headers = { X-Fixed = "a" }
      env_http_headers = { X-Team = "TEAM", X-Absent = "ABSENT" }
      request_max_retries = 500
      stream_max_retries = 0
      stream_idle_timeout_ms = 9223372036854775807`;
    useProvider(w, URL_LINE + table);
    expect(load(w, { env: { TEAM: "b" } }).model.provider).toEqual({
      id: "mine",
      baseUrl: "http://127.0.0.1:1/v1",
      wireApi: "chat",
      auth: { type: "bearer", token: w.env.MOCK_KEY },
      headers: { "X-Fixed": "a", "X-Team": "b" },
      queryParams: { version: "1" },
      requestMaxRetries: 100,
      streamMaxRetries: 0,
      streamIdleTimeoutMs: 2 ** 31 - 1,
    });
    expect(failure(w, { env: { TEAM: "b\nX-Other: c" } })).toContain("TEAM cannot be sent");
  });

  test.for([
    ["", { type: "none" }],
    ["requires_openai_auth = true", { type: "bearer", token: "openai" }],
    ['experimental_bearer_token = "own"', { type: "bearer", token: "own" }],
    [
      'env_key = "ABSENT"\nenv_key_instructions = "Ask Sales."\nrequires_openai_auth = true',
      { type: "missing", message: expect.stringMatching(/ABSENT.*Ask Sales\./) },
    ],
  ])("gets OpenAI's key only by asking for it: %j", ([table, auth], { w }) => {
    useProvider(w, URL_LINE + table);
    expect(authOf(w, { OPENAI_API_KEY: "openai" })).toEqual(auth);
  });

  test("without an address does not send its key to OpenAI", ({ w }) => {
    useProvider(w, 'env_key = "MOCK_KEY"');
    expect(failure(w)).toContain("config.toml:2: `model_providers.mine` needs a base_url");
  });

  test("that is unknown lists the known ones", ({ w }) => {
    useProvider(w, URL_LINE);
    expect(failure(w, { overrides: ["model_provider=toString"] })).toMatch(
      /^-c: .*"toString"\. Use one of openai, anthropic, .*, vllm, mine,/,
    );
  });
});

describe("--oss", () => {
  const oss = { provider: undefined };

  test("picks a local server and its model over the everyday ones", ({ w }) => {
    w.write("~/.codex/config.toml", 'model = "gpt-5.5"');
    const env = { OPENAI_API_KEY: "openai" };
    expect(load(w, { oss: { provider: "ollama" }, env }).model).toMatchObject({
      slug: "gpt-oss:20b",
      provider: { baseUrl: "http://127.0.0.1:11434/v1", wireApi: "chat", auth: { type: "none" } },
    });
    const overrides = ["oss_provider=lmstudio"];
    expect(load(w, { oss, overrides }).model).toMatchObject({
      slug: "openai/gpt-oss-20b",
      provider: { baseUrl: "http://127.0.0.1:1234/v1" },
    });
    expect(load(w, { oss: { provider: "ollama" }, overrides }).model.provider.id).toBe("ollama");
  });

  test("keeps a model that was chosen for this run or for that server", ({ w }) => {
    expect(load(w, { oss, flags: { model: "flag" } }).model.slug).toBe("flag");
    w.write("~/.codex/config.toml", 'model = "local"\nmodel_provider = "ollama"');
    expect(load(w, { oss }).model.slug).toBe("local");
  });

  test("follows the server to another port", ({ w }) => {
    expect(load(w, { oss, env: { CODEX_OSS_PORT: "9" } }).model.provider.baseUrl).toBe(
      "http://127.0.0.1:9/v1",
    );
    expect(failure(w, { oss, env: { CODEX_OSS_PORT: "nine" } })).toContain("CODEX_OSS_PORT");
    w.write("~/.tiro/config.toml", `[model_providers.ollama]\n${URL_LINE}`);
    expect(load(w, { oss }).model.provider).toMatchObject({
      baseUrl: "http://127.0.0.1:1/v1",
      wireApi: "chat",
    });
  });
});
