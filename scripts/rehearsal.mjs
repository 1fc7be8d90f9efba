// Loading bytecode takes time too, and a start runs only part of the engine's functions. So the build starts Tiro,
// in a scratch home with a scripted model, and keeps the bytecode of what ran. The rest is compiled at first use.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { call, startModel } from "../test/support/scripted-model.mjs";

const RECORDER = fileURLToPath(new URL("record-bytecode.cjs", import.meta.url));
const TIME_LIMIT_MS = 60_000;
const STARTS = [
  ["exec", "--json", "--skip-git-repo-check", "--sandbox", "workspace-write", "Hello"],
  ["exec", "--skip-git-repo-check", "resume", "--last", "Hello again"],
];

const configFor = (url) => `model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "Scripted"
base_url = "${url}"
`;

/** Writes bytecode for the chunks that a start loads. One that has bytecode already keeps all of it. */
export async function rehearse(command, systemFolder = "/etc") {
  // Such settings outrank the scratch home's, and could name a real provider, a hook or a collector of traces.
  const settings = ["codex", "tiro"].map((name) => join(systemFolder, name)).find((path) => existsSync(path));
  if (settings) throw new Error(`it would have followed the settings in ${settings}`);

  const root = mkdtempSync(join(tmpdir(), "tiro-build-"));
  const [home, cwd] = [join(root, "home"), join(root, "project")];
  // With a call, as most threads that are resumed have.
  const model = await startModel([call("update_plan", { plan: [{ step: "Greet", status: "completed" }] })]);
  try {
    for (const folder of [home, cwd]) mkdirSync(folder);
    writeFileSync(join(home, "config.toml"), configFor(model.url));
    const env = { PATH: process.env.PATH, HOME: root, USERPROFILE: root, TIRO_HOME: home };
    for (const args of STARTS) {
      const argv = ["--require", RECORDER, command, ...args];
      const run = promisify(execFile)(process.execPath, argv, { cwd, env, timeout: TIME_LIMIT_MS });
      run.child.stdin.end();
      await run;
    }
  } finally {
    model.close();
    rmSync(root, { recursive: true, force: true });
  }
}
