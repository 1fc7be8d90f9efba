// Runs part of a scenario as root of a user and mount namespace of its own, where any user may mount.
import { execFile, execFileSync, spawnSync } from "node:child_process";

const IMPORT_AND_RUN = `
const [url, options] = process.argv.slice(1);
const { runInside } = await import(url);
console.log(JSON.stringify(await runInside(JSON.parse(options))));
process.exit();`;

/** Resolves to what the module's `runInside` returns. Its mounts end with it. */
export function inOwnMounts(moduleUrl, { runs, seed, jobs }) {
  if (spawnSync("unshare", ["-rm", "true"]).status !== 0)
    throw new Error(
      "This scenario needs `unshare -rm`: util-linux, and user namespaces that are not restricted.",
    );
  const node = [process.execPath, "--input-type=module", "-e", IMPORT_AND_RUN];
  const args = ["-rm", ...node, moduleUrl, JSON.stringify({ runs, seed, jobs })];
  return new Promise((resolve, reject) => {
    execFile("unshare", args, (error, stdout, stderr) =>
      error ? reject(new Error(stderr || error.message)) : resolve(JSON.parse(stdout)),
    );
  });
}

/** Returns what takes the mount away, which the machine's own end does too. */
export function mount(machine, folder, ...args) {
  execFileSync("mount", [...args, folder]);
  const unmount = () => spawnSync("umount", ["--lazy", folder]);
  machine.defer(unmount);
  return unmount;
}
