// `npm start`: builds when the source is newer than the bundle, then runs Tiro in the caller's folder.
import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { modifiedAt, projectRoot } from "./install.mjs";

const sources = readdirSync(join(projectRoot, "src"), { recursive: true }).map((file) => join("src", file));
const builtAt = modifiedAt("dist/tiro.cjs");
if (["package-lock.json", ...sources].some((file) => modifiedAt(file) > builtAt)) await import("./build.mjs");

process.chdir(process.env.INIT_CWD ?? process.cwd());
// npm describes this package in the environment, which would mislead npm in the user's own project.
for (const name of Object.keys(process.env)) {
  if (name.startsWith("npm_")) delete process.env[name];
}
// It also puts this checkout's tools ahead of the user's, in entries that end with its node-gyp folder.
const searchPath = (process.env.PATH ?? "").split(delimiter);
process.env.PATH = searchPath
  .slice(searchPath.findIndex((folder) => folder.endsWith("node-gyp-bin")) + 1)
  .join(delimiter);
await import("../dist/tiro.cjs");
