import { execSync } from "node:child_process";
import { existsSync, lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("..", import.meta.url));

export function modifiedAt(path) {
  return statSync(join(projectRoot, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Installs the development dependencies when they are missing or older than the lock file. */
export function ensureInstalled() {
  const hasBundler = existsSync(join(projectRoot, "node_modules/rolldown"));
  const isCurrent = modifiedAt("node_modules/.package-lock.json") >= modifiedAt("package-lock.json");
  // Under `prepare`, npm has just installed, and has yet to write its own record of that.
  if (hasBundler && (isCurrent || process.env.npm_lifecycle_event === "prepare")) return;

  // `npm ci` would empty another checkout's folder through the link.
  if (lstatSync(join(projectRoot, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return;

  // The flags override what an outer `npm install --global` or `--omit=dev` passes down.
  execSync("npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund --prefix .", {
    cwd: projectRoot,
    stdio: ["ignore", 2, 2],
  });
}
