// Installs the baseline outside the checkout.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const VERSION = "0.177.3";
export const CODEX_PACKAGE = `@openai/codex@${VERSION}`;

/** Returns the path of the native binary, a harder baseline than the Node launcher around it. */
export function installCodex() {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const folder = join(cache, "tiro-bench", `codex-${VERSION}`);

  if (!fs.existsSync(folder)) {
    console.error(`Installing ${CODEX_PACKAGE} in ${folder}`);
    // An interrupted install must not pass for a finished one.
    const unfinished = `${folder}.part`;
    fs.rmSync(unfinished, { recursive: true, force: true });
    fs.mkdirSync(unfinished, { recursive: true });
    const args = ["install", "--prefix", unfinished, "--ignore-scripts", "--no-audit", CODEX_PACKAGE];
    const npm = spawnSync("npm", args, { stdio: ["ignore", process.stderr, process.stderr] });
    if (npm.status !== 0) throw new Error(`npm could not install ${CODEX_PACKAGE}. Pass --codex PATH.`);
    fs.renameSync(unfinished, folder);
  }

  const vendor = join(folder, `node_modules/@openai/codex-linux-${process.arch}/vendor`);
  if (!fs.existsSync(vendor)) throw new Error(`${folder} has no binary for this machine. Pass --codex PATH.`);
  const [target] = fs.readdirSync(vendor);
  return join(vendor, target, "bin/codex");
}
