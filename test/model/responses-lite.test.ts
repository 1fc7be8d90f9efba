import { expect, test } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { parseHistoryEntry } from "../../src/protocol/history-schema.ts";
import { customCall, say } from "../support/scripted-model.mjs";
import { ask, attempt, PATCH_TOOL, SHELL_TOOL, scripted } from "./support.ts";

const LITE = { slug: "gpt-6.3-astra" };

test("a Lite request has its tools in the first item, and these fields and no others", async () => {
  const { request } = await attempt(say("ok"), LITE, { tools: [SHELL_TOOL, PATCH_TOOL] });
  const tools = [
    expect.objectContaining({ type: "function", name: "exec_command", strict: false }),
    expect.objectContaining({ type: "custom", name: "apply_patch" }),
  ];
  expect(request.headers["x-openai-internal-codex-responses-lite"]).toBe("true");
  expect(request.body).toEqual({
    model: "gpt-6.3-astra",
    stream: true,
    input: [
      {
        type: "additional_tools",
        id: "at_thread-1",
        role: "developer",
        tools: [{ type: "namespace", name: "functions", description: "", tools }],
      },
      textMessage("developer", "Be brief."),
      textMessage("user", "hi"),
    ],
    tool_choice: "auto",
    parallel_tool_calls: false,
    reasoning: { effort: "low", context: "all_turns" },
    store: false,
    include: ["reasoning.encrypted_content"],
    prompt_cache_key: "thread-1",
    text: { verbosity: "low" },
  });
});

test("a request without tools declares no empty namespace", async () => {
  const { request } = await attempt(say("ok"), LITE, { tools: [] });
  expect(request.body.input[0]).toMatchObject({ type: "additional_tools", tools: [] });
});

test("a call keeps its namespace, and a resumed thread extends the last request", async () => {
  const cell = { ...customCall("exec", "text(1)"), namespace: "functions" };
  const thought = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "blob" };
  const { model, requests } = await scripted([[thought, cell]], LITE);
  const { entries } = await ask(model);
  const history = [textMessage("user", "hi"), ...entries, outputFor(cell, "1")];
  await ask(model, { history });
  expect(requests[1].body.input.slice(3, 5)).toEqual([thought, cell]);

  const stored = JSON.parse(JSON.stringify(history)).map(parseHistoryEntry);
  const { request } = await attempt(say("ok"), LITE, { history: [...stored, textMessage("user", "more")] });
  expect(request.text.startsWith(`${requests[1].text.slice(0, -2)},`)).toBe(true);
});
