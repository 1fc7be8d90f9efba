// Installs node-llama-cpp into Tiro's home. runtime-lock.json fixes the version and hash of every package.
import { execFile } from "node:child_process";
import { existsSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describeError, TiroError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { LOADER_FILE } from "./llama.ts";
import { withFolderLock } from "./lock.ts";
import lockedPackages from "./runtime-lock.json";
import type { Setup } from "./setup.ts";

const { version: VERSION } = lockedPackages["node_modules/node-llama-cpp"];
/** On disk, as measured for Linux on x64. */
export const RUNTIME_BYTES = 85_000_000;
const LABEL = "llama.cpp";

const BUILDS: Readonly<Record<string, string>> = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "darwin-arm64": "mac-arm64-metal",
  "darwin-x64": "mac-x64",
};

/** The folder exists only once the runtime in it is complete. */
export function runtimeFolder(home: string): string {
  return join(home, "runtime", `node-llama-cpp-${VERSION}-${platformBuild()}`);
}

export async function installRuntime(setup: Setup): Promise<void> {
  const folder = runtimeFolder(setup.home);
  if (existsSync(folder)) return;
  await withFolderLock(makePrivateFolder(dirname(folder)), setup, async () => {
    if (existsSync(folder)) return;
    // npm takes a project that lies behind a link for another than its lock file describes.
    const staging = realpathSync(makePrivateFolder(`${folder}.part`));
    // What npm has fetched stays here after a failure, so the next try goes on from there.
    const cache = join(staging, "cache");
    setup.ui.progress(LABEL, 0, RUNTIME_BYTES);
    writeProject(staging);
    await runNpm(staging, cache, setup);
    rmSync(cache, { recursive: true, force: true });
    renameSync(staging, folder);
    setup.ui.progress(LABEL, RUNTIME_BYTES, RUNTIME_BYTES);
  });
}

function platformBuild(): string {
  const platform = `${process.platform}-${process.arch}`;
  const build = BUILDS[platform];
  if (build) return build;
  throw new TiroError(`The embedded model does not run on ${platform}. Start a local server, and use --oss.`);
}

/** All builds are optional packages and are left out, but for this machine's. */
function writeProject(folder: string): void {
  const build = `@node-llama-cpp/${platformBuild()}`;
  const manifest = { private: true, dependencies: { "node-llama-cpp": VERSION, [build]: VERSION } };
  const packages = Object.entries(lockedPackages).map(([path, entry]) => [
    path,
    path === `node_modules/${build}` ? { ...entry, optional: false } : entry,
  ]);
  const lock = { lockfileVersion: 3, packages: { "": manifest, ...Object.fromEntries(packages) } };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "package-lock.json"), JSON.stringify(lock));
  writeFileSync(join(folder, LOADER_FILE), 'module.exports = import("node-llama-cpp");\n');
}

async function runNpm(folder: string, cache: string, { env, signal }: Setup): Promise<void> {
  const flags = ["--ignore-scripts", "--omit=optional", "--no-bin-links", "--no-audit", "--no-fund"];
  const args = [findNpm(), "ci", ...flags, "--no-update-notifier", `--prefix=${folder}`, `--cache=${cache}`];
  try {
    await promisify(execFile)(process.execPath, args, { cwd: folder, env: npmEnvironment(env), signal });
  } catch (error) {
    signal.throwIfAborted();
    const words = error instanceof Error && "stderr" in error ? String(error.stderr) : describeError(error);
    throw new TiroError(
      `npm could not install the llama.cpp runtime:\n${printable(words.trim())}\n` +
        "Check the network and the registry in ~/.npmrc, and run the command again.",
    );
  }
}

/** The npm that came with this Node. PATH could lead into the workspace. */
function findNpm(): string {
  const bin = dirname(process.execPath);
  const path = [
    join(bin, "../lib/node_modules/npm/bin/npm-cli.js"),
    join(bin, "../libexec/lib/node_modules/npm/bin/npm-cli.js"),
    join(bin, "npm"),
  ].find(existsSync);
  if (path) return realpathSync(path);
  throw new TiroError(`The llama.cpp runtime is installed with npm, and ${bin} has none. Install npm there.`);
}

/** Under `npx` or `npm run`, the variables that start with `npm_` carry the workspace's npm settings. */
function npmEnvironment(env: ProcessEnv): ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/^(npm_|NODE_OPTIONS$|NODE_PATH$)/.test(name));
  return { ...Object.fromEntries(kept), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
}
