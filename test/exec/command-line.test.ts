import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { describe, expect } from "vitest";
import { PNG, sandboxTest, test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";

const promptIn = (request) => request.body.input.at(-1).content.at(-1).text;

describe("stdin", () => {
  test.for([
    [["p"], "piped\n", "p\n\n<stdin>\npiped\n</stdin>"],
    [["p"], "", "p"],
    [[], "\ufeffa\r\nb\rc", "a\r\nb\rc"],
    [[], "héllo 世界\n", "héllo 世界\n"],
    [["-"], "dash", "dash"],
    [["--", "--not-a-flag"], "", "--not-a-flag"],
  ])("%j with %j", async ([args, input, prompt], { w }) => {
    const model = await w.model([]);
    await w.run(["exec", ...args], { input });
    expect(promptIn(model.requests[0])).toBe(prompt);
  });

  test("a silent socket is skipped with a warning", async ({ w }) => {
    const run = await w.turn([say("ok")], { input: null });
    expect(run.stderr).toMatch(/warning: stdin was silent/);
    expect(promptIn(run.last)).toBe("go");
  });

  test("a shell pipe is read to its end, however long it is silent", async ({ w }) => {
    const model = await w.model([]);
    const script = '(sleep 4; echo late) | "$0" exec p';
    const { stderr } = await promisify(execFile)("bash", ["--norc", "-c", script, w.agent], {
      cwd: w.cwd,
      env: w.env,
    });
    expect(stderr).toContain("Reading additional input from stdin...");
    expect(promptIn(model.requests[0])).toBe("p\n\n<stdin>\nlate\n</stdin>");
  });

  test("it is ignored when a resume has a prompt", async ({ w }) => {
    await w.turn([say("ok")]);
    const { last } = await w.turn([say("ok")], { args: ["resume", "--last"], input: "piped" });
    expect(promptIn(last)).toBe("go");
  });
});

describe("flags", () => {
  test("they count before and after the command's words", async ({ w }) => {
    const model = await w.model([]);
    await w.run(["-c", "model_reasoning_effort=high", "e", "go", "-m=gpt-5.5-x"]);
    expect(model.requests[0].body).toMatchObject({ model: "gpt-5.5-x", reasoning: { effort: "high" } });
  });

  test("-i takes several images, and leaves the prompt alone", async ({ w }) => {
    for (const name of ["a.png", "b.png", "c.png"]) w.write(name, PNG);
    const { last } = await w.turn([say("ok")], { args: ["-i", "a.png,b.png", "c.png"] });
    expect(last.body.input.at(-1).content.filter((part) => part.type === "input_image")).toHaveLength(3);
    expect(promptIn(last)).toBe("go");
  });

  test("an image with a damaged header is not sent, since a provider would refuse the thread for good", async ({
    w,
  }) => {
    const { last } = await w.turn([say("ok")], {
      args: [`--image=${w.write("a.png", PNG.subarray(0, 12))}`],
    });
    expect([last.text.includes("input_image"), last.text.includes("its header is damaged")]).toEqual([
      false,
      true,
    ]);
  });

  test("--trust is saved in Tiro's home and holds from then on", async ({ w }) => {
    const model = await w.model([], { trust: "" });
    await w.run(["exec", "one"]);
    await w.run(["exec", "--trust", "two"]);
    await w.run(["exec", "three"]);
    const modes = model.requests.map((request) => request.said("developer").match(/Sandbox: ([\w-]+)/)[1]);
    expect(modes).toEqual(["read-only", "workspace-write", "workspace-write"]);
    expect(fs.readdirSync(w.path("~/.codex"))).toEqual(["config.toml"]);
  });

  sandboxTest("--worktree works in a checkout of its own, and runs no hook or filter", async ({ w }) => {
    w.write("a.txt", "committed\n");
    w.write(".gitattributes", "* filter=x=y\n");
    w.commit();
    for (const hook of ["post-checkout", "reference-transaction", "post-index-change"]) {
      w.write(`.git/hooks/${hook}`, `#!/bin/sh\ntouch ${w.path("~/ran")}\n`, 0o755);
    }
    w.git("config", "filter.x=y.smudge", `touch ${w.path("~/ran")}; cat`);
    w.git("config", "filter.x=y.required", "true");

    const { last } = await w.turn([shell("echo more >> a.txt && cat a.txt && pwd")], {
      args: ["--worktree"],
    });
    expect(last.output).toContain(`committed\nmore\n${w.path("~/.tiro/worktrees")}/`);
    expect([w.read("a.txt"), w.exists("~/ran")]).toEqual(["committed\n", false]);
  });

  test("--help and --version need no config", async ({ w }) => {
    w.write("~/.codex/config.toml", "broken = ");
    expect((await w.run(["--version"])).stdout).toMatch(/^tiro \d+\.\d+\.\d+\n$/);
    expect((await w.run(["exec", "help"])).stdout).toContain("Usage: tiro exec");
    expect((await w.run(["exec", "resume", "--help"])).stdout).toMatch(
      /Usage: tiro exec resume[\s\S]*--last/,
    );
  });

  test.for([
    [["exec", "--nope"], /no flag --nope/],
    [["exec", "-s", "loose", "go"], /one of read-only, workspace-write/],
    [["exec", "-m"], /-m needs a value/],
    [["exec", "--last", "go"], /exec has no flag --last/],
    [["exec", "fix", "it"], /did not expect "it"/],
    [["exec", "resume"], /--last/],
    [["exec", "--yolo", "--full-auto", "go"], /cannot be used together/],
    [["sandbox"], /Name the command/],
    [["frobnicate"], /no command "frobnicate".*tiro exec/],
  ])("%j is a usage error", async ([args, message], { w }) => {
    expect(await w.run(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  });
});

describe("bad input", () => {
  function expectClearFailure(run, message) {
    expect(run.code).toBe(1);
    expect(run.stderr).toMatch(message);
    expect(run.stderr).not.toMatch(/^\s+at /m);
  }

  test.for([
    [["-C", "nowhere", "go"], /nowhere/],
    [["-C", "/", "go"], /--skip-git-repo-check/],
    [["--output-schema", "none.json", "go"], /none\.json.*no such file/],
    [["resume", "01900000-0000-7000-8000-000000000001", "go"], /No thread has the id/],
    [["resume", "--last", "go"], /No thread was started/],
    [[], /No prompt provided/],
    [[" "], /prompt is empty/],
    [["-o", "nowhere/last", "go"], /nowhere\/last.*Check -o/],
  ])("exec %j fails before anything starts", async ([args, message], { w }) => {
    const model = await w.model([]);
    const run = await w.run(["exec", "--json", ...args]);
    expectClearFailure(run, message);
    expect([run.stdout, model.requests, w.rollouts()]).toEqual(["", [], []]);
  });

  test("a file that is not an image ends the run with a final event", async ({ w }) => {
    await w.model([]);
    const run = await w.run(["exec", "--json", "-i", w.write("a.png", "text"), "go"]);
    expectClearFailure(run, /a\.png: it is not a PNG/);
    expect(run.events.at(-1).type).toBe("turn.failed");
    expectClearFailure(await w.run(["exec", "resume", "--last", "go"]), /No thread was started/);
  });

  test("an answer that cannot be written is a failure", async ({ w }) => {
    await w.model([]);
    const script = ["--norc", "-c", '"$0" exec go </dev/null >/dev/full', w.agent];
    const run = await promisify(execFile)("bash", script, { cwd: w.cwd, env: w.env }).catch((error) => error);
    expectClearFailure(run, /Cannot write to stdout: no space left/);
  });

  test("a missing key is named, and the prompt is kept", async ({ w }) => {
    await w.model([]);
    expectClearFailure(await w.run(["exec", "heron"], { env: { MOCK_KEY: "" } }), /MOCK_KEY/);
    expect((await w.turn([say("ok")], { args: ["resume", "--last"] })).last.said("user")).toContain("heron");
  });

  test("a server that is down is named", async ({ w }) => {
    const model = await w.model([], { provider: "request_max_retries = 1" });
    model.close();
    expectClearFailure(await w.run(["exec", "go"]), new RegExp(`error: .*${model.url}`));
  });

  test("a broken config names its file and line", async ({ w }) => {
    w.write("~/.codex/config.toml", 'model = "x"\n\nsandbox_mode = \n');
    expectClearFailure(await w.run(["exec", "go"]), /config\.toml:3/);
  });

  test("a home that cannot be written is named", async ({ w }) => {
    await w.model([]);
    const home = `${w.write("~/file", "")}/tiro`;
    expectClearFailure(await w.run(["exec", "go"], { env: { TIRO_HOME: home } }), /Cannot write .*TIRO_HOME/);
  });
});
