import { rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { expect } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { skillsFeature, skillsRequests } from "../../src/features/skills/feature.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { TIRO } from "../support/world.mjs";
import { openThread, skillText, writeSkill } from "./support.ts";

const ROOTS = [".tiro", ".agents", ".codex", ".claude"].flatMap((name) => [
  `${name}/skills`,
  `~/${name}/skills`,
]);

sandboxTest("every root is listed, and a sandboxed command can read each skill in it", async ({ w }) => {
  const files = [...ROOTS, "~/.codex/skills/.system"].map((root, index) =>
    writeSkill(w, root, `s${index}`, `body-${index}`),
  );
  const { requests, last } = await w.turn([shell(`cat ${files.join(" ")}`), say("ok")]);
  for (const index of files.keys()) {
    expect(requests[0].said("developer")).toContain(`- s${index} (s${index}/SKILL.md): About s${index}`);
    expect(last.output).toContain(`body-${index}`);
  }
  expect(requests[0].text).not.toContain("body-");
});

test("a skill added between turns is listed, and loaded by name", async ({ w }) => {
  const { ask, decisions, thread } = await openThread(w);
  expect((await ask("hello")).text).not.toContain("skills_instructions");
  const path = writeSkill(w, ".agents/skills/group", "ship", "Run ${CLAUDE_SKILL_DIR}/go");
  expect((await ask("$shipping, a$ship and $HOME")).text).not.toContain("<skill>");
  const request = await ask("Use $ship. Yes, $ship!");
  expect(request.said("user")).toContain(`<skill>\n<name>ship</name>\n<path>${path}</path>\n---`);
  expect(request.said("user")).toContain(`Run ${w.cwd}/.agents/skills/group/ship/go`);
  expect(request.text.match(/<skills_instructions>/g)).toHaveLength(1);
  expect(decisions("skill")).toEqual(["loaded by user"]);
  expect((await thread.request("runCommand", { name: "skills", argument: "" })).text).toContain(
    "$ship  About ship",
  );
});

test("an ambiguous name loads nothing, and a path settles it", async ({ w }) => {
  const one = writeSkill(w, ".agents/skills", "ship", "heron");
  const two = writeSkill(w, "~/.agents/skills", "ship", "stork");
  const { ask, warnings } = await openThread(w);
  expect((await ask("$ship")).text).not.toMatch(/heron|stork/);
  expect(warnings()).toContain(`[$ship](${one})\n  [$ship](${two})`);
  const picked = await ask([
    { type: "text", text: "$ship" },
    { type: "skill", name: "ship", path: two },
  ]);
  expect(picked.text.match(/heron|stork/g)).toEqual(["stork"]);
  expect((await ask(`[$ship](${one})`)).text).toContain("heron");
});

test("copies and links of one skill count once, and a loop of links ends", async ({ w }) => {
  writeSkill(w, ".agents/skills", "ship", "heron");
  writeSkill(w, "~/.claude/skills", "ship", "heron");
  symlinkSync("..", w.path(".agents/skills/ship/loop"));
  expect((await (await openThread(w)).ask("$ship")).text.match(/heron|- ship /g)).toEqual([
    "- ship ",
    "heron",
  ]);
});

test("a skill can keep out of the catalog, in either format", async ({ w }) => {
  writeSkill(w, ".agents/skills", "one", "heron");
  w.write(".agents/skills/one/agents/openai.yaml", "policy: {allow_implicit_invocation: false}\n");
  w.write(".claude/skills/two/SKILL.md", "---\ndescription: d\ndisable-model-invocation: true\n---\nstork");
  const { text } = await (await openThread(w)).ask("$one $two");
  expect(text).toMatch(/heron.*stork/);
  expect(text).not.toContain("skills_instructions");
});

test("a broken skill is named, and the others load", async ({ w }) => {
  const bare = w.write(".agents/skills/bare/SKILL.md", "# No header");
  const vague = w.write(".agents/skills/vague/SKILL.md", "---\nname: vague\n---\n");
  writeSkill(w, ".agents/skills", "ship", "heron");
  const details = w.write(".agents/skills/ship/agents/openai.yaml", "a: [");
  const { ask, warnings } = await openThread(w);
  expect((await ask("$ship")).text).toContain("heron");
  expect(warnings()).toContain(
    `${bare}: this skill is left out, because it does not begin with front matter`,
  );
  expect(warnings()).toContain(`${vague}: this skill is left out, because it has no description`);
  expect(warnings()).toContain(`${details}: invalid YAML`);
});

test("an untrusted project gives no skills", async ({ w }) => {
  const path = writeSkill(w, ".agents/skills", "ship", "heron");
  const { ask, warnings } = await openThread(w, { trust: "untrusted" });
  expect(
    (
      await ask([
        { type: "text", text: "$ship" },
        { type: "skill", name: "ship", path },
      ])
    ).text,
  ).not.toMatch(/heron|About/);
  expect(warnings()).toContain(`there is no skill at ${path}`);
});

test("no link brings a hidden file into the prompt", async ({ w }) => {
  const hidden = w.write("~/.tiro/private/SKILL.md", skillText("ship", "secret", "secret"));
  const file = writeSkill(w, ".agents/skills", "ship");
  rmSync(file);
  symlinkSync(hidden, file);
  symlinkSync(w.path("~/.tiro/private"), w.path(".agents/skills/folder"));
  w.write(".claude/keep", "");
  symlinkSync(w.path("~/.tiro/private"), w.path(".claude/skills"));
  const { ask, warnings } = await openThread(w);
  expect((await ask("$ship")).text).not.toMatch(/: secret|\\nsecret/);
  expect(warnings().match(/the sandbox hides it/g)).toHaveLength(3);
});

test("a huge skill and a long catalog are cut, on the record", async ({ w }) => {
  writeSkill(w, ".agents/skills", "ship", `${"word ".repeat(20_000)}tail-heron`);
  const top = "model_context_window = 40000\nskills.max_context_tokens = 2";
  const { ask, decisions } = await openThread(w, { top });
  const { text } = await ask("$ship");
  expect(text).toMatch(/1 more did not fit.*Cut here/);
  expect(text).not.toContain("tail-heron");
  expect([...decisions("skillCatalog"), ...decisions("skill")]).toEqual([
    "cut by code",
    "loaded by user",
    "cut by code",
  ]);
});

test("switches in Tiro's config add to those in Codex's", async ({ w }) => {
  const [one] = ["one", "two", "three"].map((name) => writeSkill(w, ".agents/skills", name));
  w.write("~/.codex/config.toml", `[[skills.config]]\npath = "${one}"\nenabled = false\n`);
  w.write("~/.tiro/config.toml", "# mine\n");
  const [engine, config] = [engineOf(w), { cwd: w.cwd }];
  const set = (skill, enabled) => engine.request("setSkillEnabled", { config, skill, enabled });
  const enabled = async () =>
    (await engine.request("listSkills", { config })).skills.flatMap((s) => (s.enabled ? s.name : []));
  await set("two", false);
  expect(await enabled()).toEqual(["three"]);
  await set("one", true);
  await set("three", false);
  await set("two", true);
  expect(await enabled()).toEqual(["one", "two"]);
  expect(w.read("~/.tiro/config.toml")).toContain("# mine");
  await expect(set("four", false)).rejects.toThrow('no skill named "four"');
});

test("a root that a front end adds reaches an open thread", async ({ w }) => {
  writeSkill(w, "~/elsewhere", "ship", "heron");
  const { requests } = await w.model([say("ok")]);
  const [noPlugins, extraRoots] = [async () => [], new Set()];
  const engine = new Engine({
    env: w.env,
    installation: { distFolder: dirname(TIRO) },
    features: [skillsFeature(noPlugins, extraRoots)],
    requests: [skillsRequests(noPlugins, extraRoots)],
  });
  const client = await openClient(w, {}, {}, engine);
  await engine.request("setExtraSkillRoots", { roots: [w.path("~/elsewhere")] });
  await client.run("$ship");
  expect(requests[0].text).toContain("heron");
});

function needsServer(w) {
  writeSkill(w, ".agents/skills", "ship");
  const tools = "    - {type: mcp, value: docs, transport: stdio, command: docs-server --quiet}\n";
  w.write(".agents/skills/ship/agents/openai.yaml", `dependencies:\n  tools:\n${tools}`);
}

test.for([
  ["Install", "installed"],
  ["Skip", "skipped"],
])("the answer %s to a skill's server holds for the thread", async ([answer, outcome], { w }) => {
  needsServer(w);
  const { send, next, thread, ask, decisions, engine } = await openThread(w);
  send("$ship");
  const { requestId, inquiry } = await next("inquiryRequested");
  const [{ id, question }] = inquiry.questions;
  expect(question).toContain("docs (docs-server --quiet)");
  thread.submit({
    type: "answerInquiry",
    requestId,
    answer: { type: "questions", answers: { [id]: [answer] } },
  });
  await next("turnCompleted");
  await ask("$ship again");
  expect(decisions("skillServer")).toEqual([`${outcome} by user`]);
  const saved = engine
    .readConfig({ cwd: w.cwd })
    .layers.flatMap(({ table }) => table.mcp_servers?.docs ?? []);
  expect(saved).toEqual(answer === "Install" ? [{ command: "docs-server", args: ["--quiet"] }] : []);
  const { text } = await thread.request("runCommand", { name: "mcp", argument: "" });
  expect(text.includes("docs")).toBe(answer === "Install");
});

const FULL_ACCESS = 'approval_policy = "never"\nsandbox_mode = "danger-full-access"';

test.for([
  ["with full access", { top: FULL_ACCESS }, "installed"],
  ["in a project that is not trusted", { top: FULL_ACCESS, trust: null }, "skipped"],
  ["when the policy never asks", { top: 'approval_policy = "never"' }, "skipped"],
])("nobody is asked about a skill's server %s", async ([, options, outcome], { w }) => {
  needsServer(w);
  const { ask, decisions } = await openThread(w, options);
  await ask("$ship");
  expect(decisions("skillServer")).toEqual([`${outcome} by code`]);
  expect(w.exists("~/.tiro/config.toml")).toBe(outcome === "installed");
});

test.for(["./serve", "node tools/serve.js"])(
  "a skill's server may not be the relative path in %s",
  async (command, { w }) => {
    writeSkill(w, ".agents/skills", "ship");
    const tools = `    - {type: mcp, value: docs, transport: stdio, command: ${command}}\n`;
    w.write(".agents/skills/ship/agents/openai.yaml", `dependencies:\n  tools:\n${tools}`);
    await w.model([], { top: FULL_ACCESS });
    const { run, seen } = await openClient(w);
    await run("$ship");
    expect(seen.find(({ type }) => type === "warning").message).toContain("a path must be whole");
    expect(w.exists("~/.tiro/config.toml")).toBe(false);
  },
);
