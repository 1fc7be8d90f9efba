import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { openServer } from "../app-server/support.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { PNG, test } from "../support/fixtures.ts";
import { openUi, READY } from "../tui/support.ts";
import { KEYS, TerminalRun } from "../tui/terminal.mjs";

const UNZIP = `import json, sys, zipfile
bundle = zipfile.ZipFile(sys.argv[1])
print(json.dumps({name: bundle.read(name).decode() for name in bundle.namelist()}))`;

/** Reads a bundle with Python's reader, which checks each checksum. */
const unzip = (path) => JSON.parse(execFileSync("python3", ["-c", UNZIP, path], { encoding: "utf8" }));
const FOLDER = "~/.tiro/feedback";
const onlyBundle = (w) => unzip(w.path(`${FOLDER}/${fs.readdirSync(w.path(FOLDER)).join()}`));

async function withThread(w) {
  const model = await w.model([], {
    provider: 'http_headers = { X-Team = "team-secret-value", X-Pin = "1234" }',
  });
  const client = await openClient(w);
  const text = `my prompt, with ${w.env.MOCK_KEY} and team-secret-value in ${w.home}/notes`;
  const image = { type: "image", url: `data:image/png;base64,${PNG.toString("base64")}` };
  await client.run({ type: "input", input: [{ type: "text", text }, image] });
  return { model, client };
}

test("with no choice it lists the parts and saves nothing; flags make a private, redacted bundle", async ({
  w,
}) => {
  const { model, client } = await withThread(w);
  const listed = await w.run(["feedback"]);
  expect(listed.stdout).toMatch(/report\.json.*doctor.*config.*decisions.*thread .*KB.*Nothing was saved/s);
  expect(w.exists(FOLDER)).toBe(false);

  const note = `it broke with ${w.env.MOCK_KEY}`;
  await w.run(["feedback", "--category", "bug", "--include", "all", "--note", note, "--save-to", "b.zip"]);
  const files = unzip(w.path("b.zip"));
  const sample = JSON.parse(fs.readFileSync(new URL("samples/report-1.json", import.meta.url), "utf8"));
  const report = JSON.parse(files["report.json"]);
  expect(Object.keys(report)).toEqual(Object.keys(sample));
  const { version, category, files: names } = sample;
  expect(report).toMatchObject({
    version,
    category,
    files: names,
    note: sample.note,
    threadId: client.thread.info.id,
  });
  expect(files["thread.jsonl"]).toContain("my prompt, with [redacted] and [redacted] in ~/notes");
  expect(
    files["thread.jsonl"]
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))[0].type,
  ).toBe("session_meta");
  expect(files["config.json"]).toContain('"X-Pin": "[redacted]"');
  expect(files["doctor.json"]).toContain('"name": "sandbox"');
  expect(files["decisions.json"]).not.toContain("my prompt");
  for (const secret of [w.env.MOCK_KEY, "team-secret-value", w.home, PNG.toString("base64")])
    expect(Object.values(files).join()).not.toContain(secret);
  expect(fs.statSync(w.path("b.zip")).mode & 0o777).toBe(0o600);
  expect(model.requests).toHaveLength(1);
});

test("a config that does not load can be reported, with no thread, and its text stays out", async ({ w }) => {
  w.write("~/.codex/config.toml", 'experimental_bearer_token = "unclosed-secret\n');
  expect((await w.run(["feedback", "--include", "all"])).code).toBe(0);
  const files = onlyBundle(w);
  expect(Object.keys(files)).toEqual(["report.json", "doctor.json", "config.json"]);
  expect(files["doctor.json"]).toContain("~/.codex/config.toml");
  expect(Object.values(files).join()).not.toContain("unclosed-secret");
  expect(await w.run(["feedback", "--include", "thread"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("some of doctor,config"),
  });
});

test("no file is overwritten, and a bad request says why", async ({ w }) => {
  const save = (fields) =>
    engineOf(w).request("saveFeedback", { config: { cwd: w.cwd }, category: "bug", parts: [], ...fields });
  await expect(save({ path: w.write("mine.zip", "mine") })).rejects.toThrow("file already exists");
  expect(w.read("mine.zip")).toBe("mine");
  await expect(save({ path: w.path("no/such/b.zip") })).rejects.toThrow("Choose another path");
  await expect(save({ extraFiles: [w.cwd] })).rejects.toThrow("not a regular file");
  await expect(save({ query: { type: "named", idOrName: "nobody" } })).rejects.toThrow("No thread has");
  w.write("~/.codex/config.toml", "feedback.enabled = false");
  await expect(save()).rejects.toThrow("feedback.enabled is false");
  expect(w.exists(FOLDER)).toBe(false);
});

test("as a slash command it lists the parts, and saves those that are named", async ({ w }) => {
  const { client } = await withThread(w);
  const slash = (argument) => client.thread.request("runCommand", { name: "feedback", argument });
  expect((await slash("")).text).toMatch(/thread .*KB.*\/feedback CATEGORY PARTS/s);
  await expect(slash("rant all")).rejects.toThrow("Nothing was saved");
  await slash("bad-result decisions it guessed");
  await client.close();

  const files = onlyBundle(w);
  expect(JSON.parse(files["report.json"])).toMatchObject({ category: "bad-result", note: "it guessed" });
  expect(Object.keys(files)).toEqual(["report.json", "decisions.json"]);
  expect(client.decisions("feedback")).toEqual(["saved by user"]);
});

test("the app server saves a bundle with the client's own logs", async () => {
  const { w, client } = await openServer();
  const threadId = (await client.call("thread/start")).thread.id;
  await client.turn(threadId);
  const savePath = w.path("b.zip");
  const extraLogFiles = [w.write("client.log", `sent ${w.env.MOCK_KEY}`)];
  const params = { savePath, classification: "safety_check", threadId, extraLogFiles, tags: { client: "x" } };

  expect(await client.call("feedback/save", params)).toEqual({
    savedPath: savePath,
    threadId,
    promptHash: null,
  });
  expect(unzip(savePath)).toEqual({
    "report.json": expect.stringContaining('"category": "safety-check"'),
    "logs/1-client.log": "sent [redacted]",
  });
});

test("at a terminal the command asks for the category and for each part", async ({ w }) => {
  await w.model([]);
  const run = new TerminalRun(w, ["feedback"], { rows: 80 });
  const dialogue = {
    "[1-5]": "3",
    "Include doctor?": "",
    "Include config?": "v",
    '"layers"': "y",
    "happened?": "nice",
  };
  for (const [question, answer] of Object.entries(dialogue)) {
    await run.sees(question);
    run.type(answer, KEYS.enter);
  }
  expect(await run.exited).toBe(0);
  const report = JSON.parse(onlyBundle(w)["report.json"]);
  expect(report).toMatchObject({ category: "good-result", note: "nice", files: ["config.json"] });
});

test("in the terminal UI the user views the parts and chooses among them", async ({ w }) => {
  await w.model([]);
  const ui = await openUi(w);
  await ui.enter("hello");
  await ui.sees("done");
  await ui.enter("/feedback");
  await ui.sees("What is it about?", READY);
  ui.type("2");
  await ui.sees("[ ] doctor", "[ ] thread");
  ui.type("4");
  await ui.sees("[x] thread");
  ui.type(KEYS.tab);
  await ui.sees("thread.jsonl", "session_meta");
  ui.type("q");
  await ui.sees("[x] thread");
  ui.type("5");
  await ui.sees("What happened?");
  ui.type("too short", KEYS.enter);
  await ui.sees("Nothing was sent.");

  const report = JSON.parse(onlyBundle(w)["report.json"]);
  expect(report).toMatchObject({ category: "bad-result", note: "too short", files: ["thread.jsonl"] });
});

test("the home folder is shortened however HOME spells it, and a home of / changes no text", async ({
  w,
}) => {
  const { url } = await w.model([]);
  const configWith = async (HOME) => {
    const engine = engineOf({ env: { ...w.env, HOME, CODEX_HOME: w.path("~/.codex") } });
    const choice = { config: { cwd: w.cwd }, category: "bug", parts: ["config"] };
    return unzip((await engine.request("saveFeedback", choice)).path)["config.json"];
  };
  expect(await configWith(`${w.home}/`)).toContain('"~/.codex/config.toml"');
  expect(await configWith("/")).toContain(url);
});
