import { dirname } from "node:path";
import { Codex } from "@openai/codex-sdk";
import { expect } from "vitest";
import { PNG, sandboxTest, test } from "../support/fixtures.ts";
import { customCall, patch, refuse, say, shell, startModel } from "../support/scripted-model.mjs";

/** The official SDK, with no config file: it passes the address and the key itself. */
async function sdk(w, script) {
  const model = await startModel(script);
  w.defer(model.close);
  const codex = new Codex({
    codexPathOverride: w.agent,
    env: w.env,
    baseUrl: model.url,
    apiKey: "sk-from-sdk",
  });
  return {
    model,
    codex,
    options: { model: "gpt-5.5", workingDirectory: w.cwd, sandboxMode: "workspace-write" },
  };
}

sandboxTest("the Codex SDK runs a turn", async ({ w }) => {
  const { model, codex, options } = await sdk(w, [
    shell("echo hi"),
    patch("*** Add File: a", "+a"),
    say("Done."),
  ]);
  const everyOption = {
    modelReasoningEffort: "high",
    networkAccessEnabled: false,
    webSearchMode: "disabled",
    approvalPolicy: "on-failure",
    additionalDirectories: [dirname(w.write("../other/file", ""))],
    skipGitRepoCheck: true,
  };
  const turn = await codex.startThread({ ...options, ...everyOption }).run("go");

  expect(turn.finalResponse).toBe("Done.");
  expect(turn.items.map((item) => item.type)).toEqual(["command_execution", "file_change", "agent_message"]);
  expect(turn.usage.input_tokens).toBe(300);
  expect(model.requests[0].headers.authorization).toBe("Bearer sk-from-sdk");
  expect(model.requests[0].body.reasoning.effort).toBe("high");
  expect(w.read("a")).toBe("a\n");
});

sandboxTest("with no model named, it gets the default one, in code mode", async ({ w }) => {
  const cell = customCall("exec", 'await tools.exec_command({ cmd: "echo hi" });');
  const { model, codex, options } = await sdk(w, [cell, say("Done.")]);
  const turn = await codex.startThread({ ...options, model: undefined }).run("go");
  expect(model.requests[0].body.model).toBe("gpt-6.3-astra");
  expect(turn.items[0]).toMatchObject({ type: "command_execution", aggregated_output: "hi\n" });
});

sandboxTest("it streams: an event arrives while the command still runs", async ({ w }) => {
  const waitForClient = shell("until [ -e seen ]; do sleep 0.02; done", { yield_time_ms: 30000 });
  const { codex, options } = await sdk(w, [waitForClient, say("Done.")]);
  const seen = [];
  for await (const event of (await codex.startThread(options).runStreamed("go")).events) {
    if (event.type === "item.started") w.write("seen", "");
    seen.push([event.type, event.item?.status].join(" ").trim());
  }
  expect(seen).toEqual([
    "thread.started",
    "turn.started",
    "item.started in_progress",
    "item.completed completed",
    "item.completed",
    "turn.completed",
  ]);
});

test("it resumes, with an image", async ({ w }) => {
  const { model, codex, options } = await sdk(w, [say("one"), say("two"), say("three")]);
  const thread = codex.startThread(options);
  await thread.run("first");
  await thread.run("second");
  const image = { type: "local_image", path: w.write("p.png", PNG) };
  const turn = await codex.resumeThread(thread.id, options).run([{ type: "text", text: "third" }, image]);

  expect(turn.finalResponse).toBe("three");
  expect(model.requests[2].said("assistant")).toBe("one\ntwo");
  expect(model.requests[2].text).toContain("data:image/png;base64,");
});

test("it gets structured output", async ({ w }) => {
  const { model, codex, options } = await sdk(w, [say('{"n":1}')]);
  const outputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const turn = await codex.startThread(options).run("count", { outputSchema });
  expect(JSON.parse(turn.finalResponse)).toEqual({ n: 1 });
  expect(model.requests[0].body.text.format).toMatchObject({ type: "json_schema", schema: outputSchema });
});

test("it throws the server's reason for a failed turn", async ({ w }) => {
  const { codex, options } = await sdk(w, [refuse(401, { message: "Incorrect API key" })]);
  await expect(codex.startThread(options).run("go")).rejects.toThrow(/Incorrect API key/);
});
