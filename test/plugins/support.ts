import { execFileSync } from "node:child_process";
import { loadPlugins } from "../../src/features/plugins/feature.ts";
import { skillText } from "../skills/support.ts";
import { engineOf } from "../support/engine.ts";

export const DEMO = {
  ".claude-plugin/plugin.json": { name: "demo", version: "1.2.0", description: "Shows off" },
  "skills/greet/SKILL.md": skillText("greet", "Run ${CLAUDE_PLUGIN_ROOT}/go"),
  "commands/review.md": "# Review a change\nLook at $ARGUMENTS",
};

/** A value that is not text is written as JSON. */
export function writeFiles(w, folder, files) {
  for (const [name, content] of Object.entries(files))
    w.write(`${folder}/${name}`, typeof content === "string" ? content : JSON.stringify(content));
  return w.path(folder);
}

export function writeMarketplace(w, plugins = [{ name: "demo", source: "./demo" }], demo = DEMO) {
  writeFiles(w, "~/mk/demo", demo);
  return writeFiles(w, "~/mk", { ".claude-plugin/marketplace.json": { name: "mk", plugins } });
}

/** Commits all of a folder, and gives the commit's hash. */
export function commitAll(w, folder) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: folder,
      env: w.env,
      encoding: "utf8",
    });
  git("-c", "init.defaultBranch=main", "init", "-q");
  git("add", "-A");
  git("commit", "-qm", "change");
  return git("rev-parse", "HEAD").trim();
}

export const request = (w, name, params = {}) =>
  engineOf(w).request(name, { config: { cwd: w.cwd }, ...params });

export async function install(w, source, plugin = "demo") {
  await request(w, "addMarketplace", { source });
  return request(w, "installPlugin", { plugin });
}

export async function load(w, config = {}) {
  const warnings = [];
  const plugins = await loadPlugins(engineOf(w).readConfig({ cwd: w.cwd, ...config }), (message) =>
    warnings.push(message),
  );
  return { plugins, warnings };
}
