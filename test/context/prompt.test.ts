import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";

const firstLines = (request) =>
  request.body.input.map((item) => [item.role, ...item.content.map((part) => part.text.split(/[\n,]/)[0])]);

test("the prompt goes from what never changes to what always does", async ({ w }) => {
  w.write("AGENTS.md", "rule");
  const { last } = await w.turn([say("ok")], { top: 'developer_instructions = "be brief"' });
  expect(firstLines(last)).toEqual([
    ["developer", "You are Tiro"],
    ["developer", "<developer_instructions>", "<permissions instructions>"],
    ["user", `# AGENTS.md instructions for ${w.cwd}`, "<environment_context>"],
    ["user", "go"],
  ]);
  expect(last.raw.length).toBeLessThan(10_000);
});

test("instruction files run from the user's down to the working folder", async ({ w }) => {
  const files = {
    "~/.codex/AGENTS.md": "under-tiro",
    "~/.tiro/AGENTS.override.md": "\n",
    "../AGENTS.md": "above-root",
    "AGENTS.md": "root",
    "CLAUDE.md": "fallback-unused",
    "a/AGENTS.md": "overridden",
    "a/AGENTS.override.md": "override",
    "a/b/CLAUDE.md": "fallback",
    "a/b/c/AGENTS.md": "below",
  };
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  const { last } = await w.turn([say("ok")], { cwd: w.path("a/b") });
  expect(last.said("user")).toContain(
    "<INSTRUCTIONS>\nunder-tiro\n\n--- project-doc ---\n\nroot\n\noverride\n\nfallback\n</INSTRUCTIONS>",
  );
});

test.for([
  ["a BOM and CRLF", Buffer.from("\ufeffone\r\ntwo é\r\n")],
  ["UTF-16", Buffer.from("\ufeffone\r\ntwo é\r\n", "utf16le")],
])("AGENTS.md with %s reads as a clean one", async ([, bytes], { w }) => {
  w.write("AGENTS.md", bytes);
  expect((await w.turn([say("ok")])).last.said("user")).toContain(
    "<INSTRUCTIONS>\none\ntwo é\n</INSTRUCTIONS>",
  );
});

test("the nearest file has the first claim on the budget, and the user hears of the cut", async ({ w }) => {
  w.write("AGENTS.md", "root rule\n".repeat(4000));
  w.write("a/AGENTS.md", "nearest");
  const run = await w.turn([say("ok")], { cwd: w.path("a") });
  expect(run.last.said("user")).toMatch(/root rule[\s\S]*\n\nnearest\n/);
  expect(run.stderr).toContain(`${w.path("AGENTS.md")} was cut: only 32761 of its 39999 bytes`);
  expect(w.decisions()[0]).toMatchObject({
    kind: "instructions",
    outcome: "cut",
    source: "project_doc_max_bytes",
  });
});

test("an untrusted project's instructions are not read", async ({ w }) => {
  w.write("AGENTS.md", "from-project");
  w.write("~/.codex/AGENTS.md", "from-user");
  expect((await w.turn([say("ok")], { trust: "untrusted" })).last.text.match(/from-\w+/g)).toEqual([
    "from-user",
  ]);
});

test("a change is appended once, and what has not changed is not said again", async ({ w }) => {
  w.write("AGENTS.md", "old rule");
  let known = (await w.turn([say("ok")])).last.body.input;
  async function newsOnResume(options) {
    const { input } = (await w.turn([say("ok")], { args: ["resume", "--last"], ...options })).last.body;
    expect(input.slice(0, known.length)).toEqual(known);
    const news = input.slice(known.length + 1, -1).flatMap((item) => item.content.map((part) => part.text));
    known = input;
    return news;
  }

  expect(await newsOnResume()).toEqual([]);
  w.write("AGENTS.md", "new rule");
  expect(await newsOnResume()).toEqual([expect.stringMatching(/new rule[\s\S]*replaces the earlier/)]);
  w.write("AGENTS.md", "");
  expect(await newsOnResume({ sandbox: "read-only" })).toEqual([
    expect.stringContaining("Sandbox: read-only"),
    expect.stringContaining("no longer applies"),
  ]);
  expect(await newsOnResume({ sandbox: "read-only" })).toEqual([]);
});
