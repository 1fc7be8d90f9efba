import { execSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("..", import.meta.url));

export function modifiedAt(path) {
  return statSync(join(projectRoot, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Whether each package that the manifest pins is there in that version. Times say nothing after a checkout. */
function hasPinnedVersions() {
  const readJson = (path) => JSON.parse(readFileSync(join(projectRoot, path), "utf8"));
  const pinned = Object.entries(readJson("package.json").devDependencies).filter(([, version]) =>
    /^\d/.test(version),
  );
  return pinned.every(([name, version]) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(join(projectRoot, manifest)) && readJson(manifest).version === version;
  });
}

/** Installs the development dependencies when one is missing or has another version. */
export function ensureInstalled() {
  if (hasPinnedVersions()) return;

  // `npm ci` would empty another checkout's folder through the link.
  if (lstatSync(join(projectRoot, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return;

  // The flags override what an outer `npm install --global` or `--omit=dev` passes down.
  const placement = "--global=false --include=dev --prefix .";
  // Some packages ask for a newer Node than Tiro needs of them, and npm would fill the screen with that.
  const quiet = "--no-audit --no-fund --loglevel=error";
  console.error("Installing the packages that Tiro is built from...");
  execSync(`npm ci --ignore-scripts ${placement} ${quiet}`, { cwd: projectRoot, stdio: ["ignore", 2, 2] });
}
