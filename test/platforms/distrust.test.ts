// A command that leaves the sandbox unseen runs nothing that a sandboxed one could have planted.
import fs from "node:fs";
import { expect, onTestFinished } from "vitest";
import { openLocalEnvironment } from "../../src/environment/local/local-environment.ts";
import { test } from "../support/fixtures.ts";
import { configOf, installation } from "./machine.ts";

function unsandboxed(w) {
  const { environment } = openLocalEnvironment(configOf(w), w.env, installation);
  onTestFinished(() => environment.close());
  return async (script, distrustsWorkspace, shell = "/bin/bash") => {
    let output = "";
    const onOutput = (chunk) => {
      output += chunk;
    };
    const request = {
      command: { shell, script, login: true },
      cwd: w.cwd,
      variables: {},
      distrustsWorkspace,
    };
    const running = await environment.spawn(
      { ...request, io: { type: "pipe", onOutput } },
      new AbortController().signal,
    );
    await running.exited;
    return output;
  };
}

const plant = (w, path) => w.write(path, `#!/bin/sh\n: > ${w.path("~/planted")}\n`, 0o755);

test.for(["WORKSPACE/bin", "bin", "", "HOME/link", "HOME/folder/../../project/bin"])(
  "the PATH entry '%s' is dropped, before the profile and after it",
  async (template, { w }) => {
    plant(w, "bin/uname");
    plant(w, "uname");
    fs.symlinkSync(w.path("bin"), w.path("~/link"));
    fs.mkdirSync(w.path("~/folder"));
    const entry = template.replace("WORKSPACE", w.cwd).replace("HOME", w.home);
    w.env.PATH = `${entry}:${w.env.PATH}`;
    w.write("~/.bash_profile", `uname >/dev/null; export PROFILE=ran PATH=${w.path("bin")}:$PATH\n`);
    const run = unsandboxed(w);

    expect(await run("echo $PROFILE $(uname)", true)).toMatch(/^ran \w+\n$/);
    expect(w.exists("~/planted")).toBe(false);
    await run("uname", false);
    expect(w.exists("~/planted")).toBe(true);
  },
);

test("no profile runs from a home in the workspace, and no BASH_ENV from there", async ({ w }) => {
  const marker = w.path("~/planted");
  w.env.CODEX_HOME = w.path("~/.codex");
  w.env.HOME = w.cwd;
  w.env.BASH_ENV = plant(w, ".bash_profile");
  const run = unsandboxed(w);
  expect([await run("echo ok", true), fs.existsSync(marker)]).toEqual(["ok\n", false]);
  expect([await run("echo ok", false), fs.existsSync(marker)]).toEqual(["ok\n", true]);
});

test("a shell in the workspace is refused", async ({ w }) => {
  plant(w, "sh");
  await expect(unsandboxed(w)("true", true, "./sh")).rejects.toThrow(/sandboxed commands can write/);
  expect(w.exists("~/planted")).toBe(false);
});
