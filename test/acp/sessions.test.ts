import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { patch, say } from "../support/scripted-model.mjs";
import { engineOf, openEditor } from "./support.ts";

test("lists, loads, resumes, forks and deletes stored sessions", async ({ w }) => {
  const { requests } = await w.model([patch("*** Add File: a.txt", "+a"), say("Added.")]);
  const first = await openEditor(w);
  const { sessionId } = await first.open();
  await first.prompt(sessionId, "Add a file");
  await first.agent.request("session/close", { sessionId });

  const editor = await openEditor(w);
  const list = async (cwd) => (await editor.agent.request("session/list", { cwd })).sessions;
  expect(await list(w.cwd)).toMatchObject([{ sessionId, cwd: w.cwd, title: "Add a file" }]);
  expect(await list(w.home)).toEqual([]);

  await editor.open("session/load", { sessionId });
  expect(editor.textOf("user_message_chunk")).toBe("Add a file");
  expect(editor.toolCalls()).toMatchObject([{ status: "completed", content: [{ newText: "a\n" }] }]);
  expect(editor.textOf("agent_message_chunk")).toBe("Added.");

  const fork = await editor.open("session/fork", { sessionId });
  await editor.prompt(fork.sessionId, "in the fork");
  await editor.open("session/resume", { sessionId });
  await editor.prompt(sessionId, "in the original");
  expect(requests[2].said("user")).toMatch(/Add a file\nin the fork$/);
  expect(requests[3].said("user")).toMatch(/Add a file\nin the original$/);
  expect(editor.ofKind("user_message_chunk")).toHaveLength(1);

  await editor.agent.request("session/delete", { sessionId: fork.sessionId });
  expect(await list(w.cwd)).toMatchObject([{ sessionId }]);
});

test("the mode, the model and the effort are options that take effect", async ({ w }) => {
  const { requests } = await w.model([patch("*** Add File: a.txt", "+a")]);
  const editor = await openEditor(w);
  const { sessionId, modes, configOptions } = await editor.open();
  const set = (configId, value) =>
    editor.agent.request("session/set_config_option", { sessionId, configId, value });
  expect(modes.currentModeId).toBe("workspace-write");
  expect(configOptions[1]).toMatchObject({ category: "model", currentValue: "gpt-5.5" });

  await editor.agent.request("session/set_mode", { sessionId, modeId: "read-only" });
  await set("model", "gpt-5.4");
  const changed = await set("effort", "low");
  expect(changed.configOptions.map(({ currentValue }) => currentValue)).toEqual([
    "read-only",
    "gpt-5.4",
    "low",
  ]);
  await editor.prompt(sessionId, "go");
  expect(requests[0].body).toMatchObject({ model: "gpt-5.4", reasoning: { effort: "low" } });
  expect(editor.asked).toHaveLength(1);

  for (const { id } of modes.availableModes)
    expect((await set("mode", id)).configOptions[0].currentValue).toBe(id);
  await expect(set("mode", "root")).rejects.toThrow('"root" is not a listed value of mode');
  await expect(set("colour", "red")).rejects.toThrow("the options are mode, model and effort");
});

test("the editor's MCP servers and folders reach the thread's config", async ({ w }) => {
  await w.model([]);
  const engine = engineOf(w);
  const configs = [];
  const watched = {
    request: (...args) => engine.request(...args),
    startThread(config, request) {
      configs.push(config);
      return engine.startThread(config, request);
    },
  };
  const editor = await openEditor(w, { engine: watched });
  const mcpServers = [{ name: "a.b", command: "true", args: ["-x"], env: [{ name: "K", value: "v" }] }];
  await editor.open("session/new", { mcpServers, additionalDirectories: [w.path("~/more")] });
  expect(configs).toMatchObject([
    {
      extraWritableRoots: [w.path("~/more")],
      flags: { mcp_servers: { "a.b": { command: "true", args: ["-x"], env: { K: "v" } } } },
    },
  ]);
});

test("bad requests get errors that name the cause, and the connection lives", async ({ w }) => {
  await w.model([]);
  const editor = await openEditor(w);
  await expect(editor.agent.request("no/such", {})).rejects.toMatchObject({ code: -32601 });
  await expect(editor.open("session/new", { cwd: 7 })).rejects.toMatchObject({ code: -32602 });
  await expect(editor.open("session/new", { cwd: "here" })).rejects.toThrow("not an absolute path");
  await expect(editor.open("session/new", { cwd: w.path("gone") })).rejects.toThrow(w.path("gone"));
  await expect(editor.open("session/load", { sessionId: "lost" })).rejects.toThrow('"lost"');
  await expect(editor.prompt("lost", "go")).rejects.toThrow(/not found/i);

  const burst = await Promise.all(
    Array.from({ length: 200 }, () => editor.agent.request("session/list", {})),
  );
  expect(burst.filter(({ sessions }) => sessions.length === 0)).toHaveLength(200);
});
