import { expect, test } from "vitest";
import { processesWith, until } from "../support/world.mjs";
import { openServer } from "./support.ts";

const base64 = (words) => Buffer.from(words).toString("base64");
const streamed = (client) =>
  client
    .heard("command/exec/outputDelta")
    .map(({ deltaBase64 }) => Buffer.from(deltaBase64, "base64"))
    .join("");

test("settings are read with their origins and without secrets, and written to Tiro's home", async () => {
  const { w, client } = await openServer([], { provider: 'http_headers = { X-Key = "hush" }' });
  const edit = { keyPath: "model", value: "mine", mergeStrategy: "replace" };
  const { version, filePath } = await client.call("config/value/write", edit);
  const read = await client.call("config/read", { includeLayers: true });

  expect(filePath).toBe(w.path("~/.tiro/config.toml"));
  expect(read.config.model).toBe("mine");
  expect(read.origins.model).toEqual({ name: { type: "user", file: filePath }, version });
  expect(JSON.stringify(read)).not.toContain("hush");
  expect((await client.call("model/list")).data[0]).toMatchObject({ id: "mine", isDefault: true });

  const write = (fields) => client.call("config/value/write", { ...edit, value: "other", ...fields });
  await expect(write({ expectedVersion: "old" })).rejects.toThrow("have changed");
  await expect(write({ filePath: w.path("~/.codex/config.toml") })).rejects.toThrow("only to");
  await expect(write({ keyPath: "sandbox_mode" })).rejects.toThrow("sandbox_mode");
  expect(w.read(filePath).trim()).toBe('model = "mine"');
});

test("an upsert keeps a table's other keys", async () => {
  const { client } = await openServer();
  const upsert = (value) => ({ keyPath: "sandbox_workspace_write", value, mergeStrategy: "upsert" });
  await client.call("config/batchWrite", {
    edits: [upsert({ network_access: true }), upsert({ exclude_slash_tmp: true })],
  });
  const { config } = await client.call("config/read");
  expect(config.sandbox_workspace_write).toEqual({ network_access: true, exclude_slash_tmp: true });
});

test("accounts are signed out, and an API key can be saved and removed", async () => {
  const { w, client } = await openServer();
  expect(await client.call("account/read")).toEqual({ account: null, requiresOpenaiAuth: false });
  await expect(client.call("account/rateLimits/read")).rejects.toThrow("authentication required");
  await expect(client.call("account/login/start", { type: "chatgpt" })).rejects.toThrow("API key");

  w.write("~/.codex/config.toml", 'model_provider = "openai"\n');
  await client.call("account/login/start", { type: "apiKey", apiKey: "sk-made-up-0123456789" });
  expect(await client.call("account/read")).toEqual({
    account: { type: "apiKey" },
    requiresOpenaiAuth: true,
  });
  await client.call("account/logout");
  expect((await client.call("account/read")).account).toBeNull();
});

test("files are found by a few of their letters", async () => {
  const { w, client } = await openServer();
  w.write("src/parser.ts", "");
  const { files } = await client.call("fuzzyFileSearch", { query: "prsr", roots: [w.cwd] });
  expect(files).toMatchObject([{ root: w.cwd, path: "src/parser.ts", file_name: "parser.ts" }]);
});

test("a client's command runs in the sandbox that it names, with its variables and limits", async () => {
  const { w, client } = await openServer();
  const exec = (script, params) => client.call("command/exec", { command: ["sh", "-c", script], ...params });
  const env = { GIVEN: "yes", LANG: null };
  expect(await exec('echo "$GIVEN$LANG$MOCK_KEY"; exit 3', { env })).toMatchObject({
    exitCode: 3,
    stdout: "yes\n",
  });
  expect((await exec("touch made", { sandboxPolicy: { type: "readOnly" } })).exitCode).not.toBe(0);
  expect(w.exists("made")).toBe(false);
  expect((await exec("echo 123456", { outputBytesCap: 3 })).stdout).toBe("123");
  expect((await exec("sleep 600", { timeoutMs: 1 })).exitCode).toBe(124);
});

test("a command in a terminal takes input, and ends when told to or when its client leaves", async () => {
  const { client } = await openServer();
  const marker = `600.${process.pid}1`;
  const start = (processId) => {
    const command = ["sh", "-c", `read name; echo "hello $name"; sleep ${marker}`];
    return client.ask("command/exec", { command, processId, tty: true, disableTimeout: true });
  };
  const first = start("a");
  await client.call("command/exec/write", { processId: "a", deltaBase64: base64("you\n") });
  await until(() => streamed(client).includes("hello you"));
  await client.call("command/exec/terminate", { processId: "a" });
  expect((await first).result.exitCode).toBe(137);

  void start("b");
  await client.call("command/exec/write", { processId: "b", deltaBase64: base64("me\n") });
  await until(() => streamed(client).includes("hello me"));
  client.connection.close();
  await until(() => processesWith(marker).length === 0);
});

test("a command's three streams stay apart", async () => {
  const { client } = await openServer();
  const command = ["sh", "-c", "cat; echo oops >&2"];
  const ended = client.call("command/exec", {
    command,
    processId: "a",
    streamStdin: true,
    disableTimeout: true,
  });
  await client.call("command/exec/write", { processId: "a", deltaBase64: base64("in"), closeStdin: true });
  expect(await ended).toEqual({ exitCode: 0, stdout: "in", stderr: "oops\n" });
});

test("a command's terminal has the size that its client gives it", async () => {
  const { client } = await openServer();
  const command = ["sh", "-c", "stty size; read line; stty size"];
  const size = { rows: 10, cols: 20 };
  const ended = client.call("command/exec", {
    command,
    processId: "a",
    tty: true,
    size,
    disableTimeout: true,
  });
  await until(() => streamed(client).includes("10 20"));
  await client.call("command/exec/resize", { processId: "a", size: { rows: 30, cols: 40 } });
  await client.call("command/exec/write", { processId: "a", deltaBase64: base64("\n") });
  await ended;
  expect(streamed(client)).toContain("30 40");
});

test("hooks are listed, and their runs are told", async () => {
  const hook = '[[hooks.Stop]]\nhooks = [{ type = "command", command = "true", statusMessage = "Checking" }]';
  const { w, client } = await openServer([], { tables: hook });
  const [listed] = (await client.call("hooks/list", { cwds: [w.cwd] })).data[0].hooks;
  expect(listed).toMatchObject({
    eventName: "stop",
    command: "true",
    source: "user",
    trustStatus: "untrusted",
  });

  const config = { hooks: { state: { [listed.key]: { trusted_hash: listed.currentHash } } } };
  const { thread } = await client.call("thread/start", { cwd: w.cwd, config });
  await client.call("turn/start", { threadId: thread.id, input: [{ type: "text", text: "go" }] });
  await until(() => client.heard("turn/completed").length === 1);
  const runs = [...client.heard("hook/started"), ...client.heard("hook/completed")];
  expect(runs.map(({ run }) => `${run.statusMessage} ${run.status}`)).toEqual([
    "Checking running",
    "Checking completed",
  ]);
});
