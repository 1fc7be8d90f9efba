// For `npm install --global git+URL`, npm prepares a temporary clone with a nested install that inherits
// `--global`. That puts a link to the clone in place of the package's folder and the dependencies already in it.
// Left so, npm would unpack through the link, delete the clone, and report success.
import fs from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./install.mjs";

export function repairGlobalGitInstall() {
  const prefix = process.env.npm_config_global_prefix;
  if (!prefix || !/_cacache[\\/]tmp[\\/]git-clone/.test(projectRoot)) return;
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules/tiro-agent");
  const isLink = fs.lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || fs.realpathSync(installed) !== fs.realpathSync(projectRoot)) return;

  fs.unlinkSync(installed);
  fs.mkdirSync(installed);
  const { packages } = JSON.parse(fs.readFileSync(join(projectRoot, "package-lock.json"), "utf8"));
  for (const [path, { dev, link }] of Object.entries(packages)) {
    const isNeededAtRunTime = path.startsWith("node_modules/") && !dev && !link;
    if (isNeededAtRunTime && fs.existsSync(join(projectRoot, path))) {
      fs.cpSync(join(projectRoot, path), join(installed, path), { recursive: true });
    }
  }
}
