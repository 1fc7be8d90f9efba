// What Tiro would run on Windows, with a stand-in for taskkill. Nothing here runs on Windows.
import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { shellArguments, userShell, windowsProgram } from "../../src/environment/local/shells.ts";
import { WindowsLauncher } from "../../src/environment/local/windows-launcher.ts";
import { TrustedPrograms } from "../../src/sandbox/trusted-programs.ts";
import { test } from "../support/fixtures.ts";

const io = { type: "pipe", onOutput() {} };

function openLauncher(w) {
  const taskkill = w.write(
    "~/taskkill",
    `#!/bin/sh\necho "$@" >> ${w.path("~/calls")}; kill -9 "$2"\n`,
    0o755,
  );
  return new WindowsLauncher(new TrustedPrograms(w.cwd, [w.cwd]), taskkill);
}

test("the shell and taskkill are the system's own", () => {
  const env = { SystemRoot: "D:\\Win", SHELL: "/bin/bash" };
  expect(userShell(env, "win32")).toBe("D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe");
  expect(windowsProgram(env, "taskkill.exe")).toBe("D:\\Win\\System32\\taskkill.exe");
});

test.for([
  ["C:\\x\\PowerShell.EXE", "usual", false, ["-NoProfile", "-NonInteractive"]],
  ["pwsh", "login", true, []],
])("%s gets its script as one argument", ([shell, startupFiles, hasKeyboard, flags]) => {
  expect(shellArguments({ shell, script: 'echo "a b"', startupFiles, hasKeyboard })).toEqual([
    ...[shell, "-NoLogo", ...flags, "-Command"],
    expect.stringMatching(/UTF8.*; echo "a b"$/),
  ]);
});

test("cmd, which reads its command line by rules of its own, is refused", () => {
  expect(() => shellArguments({ shell: "cmd.exe", script: "dir" })).toThrow(/Use PowerShell/);
});

test.skipIf(spawnSync("sh", ["-c", "command -v pwsh"]).status !== 0)(
  "PowerShell takes these arguments",
  ({ w }) => {
    const [program, ...args] = shellArguments({
      shell: "pwsh",
      script: 'echo "é $(1 + 1)"\nexit 7',
      startupFiles: "usual",
    });
    expect(spawnSync(program, args, { env: w.env, encoding: "utf8" })).toMatchObject({
      status: 7,
      stdout: "é 2\n",
    });
  },
);

test("a confined command is refused, with the way to WSL2", async ({ w }) => {
  const started = openLauncher(w).start(
    { argv: ["touch", "ran"], env: {}, cwd: w.cwd },
    { confinement: {}, io },
  );
  await expect(started).rejects.toThrow(/no sandbox for Windows.*wsl --install/);
  expect(w.exists("ran")).toBe(false);
});

test("a bare name is not taken from the workspace", async ({ w }) => {
  w.write("planted", "#!/bin/sh\n", 0o755);
  await expect(openLauncher(w).start({ argv: ["planted"], env: w.env, cwd: w.cwd }, { io })).rejects.toThrow(
    /not found/,
  );
});

test("taskkill ends a command's tree, on request or at the end, but never one that has exited", async ({
  w,
}) => {
  const launcher = openLauncher(w);
  const start = () => launcher.start({ argv: ["sleep", "600"], env: {}, cwd: w.cwd }, { io });
  const [first, second] = [await start(), await start()];
  first.kill();
  await first.exited;
  first.kill();
  await launcher.close();
  await second.exited;
  expect(w.read("~/calls")).toMatch(/^(\/PID \d+ \/T \/F\n){2}$/);
});
