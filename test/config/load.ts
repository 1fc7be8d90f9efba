import { join } from "node:path";
import { TiroError } from "../../src/base/errors.ts";
import { loadConfig } from "../../src/config/load-config.ts";
import { trustProject } from "../../src/config/trust-project.ts";

function optionsIn(w, { env = {}, ...options } = {}) {
  return { cwd: w.cwd, env: { ...w.env, ...env }, systemFolder: join(w.root, "etc"), ...options };
}

export const load = (w, options) => loadConfig(optionsIn(w, options));
export const trust = (w, options) => trustProject(optionsIn(w, options));

/** The message with which loading fails. */
export function failure(w, options) {
  try {
    load(w, options);
  } catch (error) {
    if (error instanceof TiroError) return error.message;
    throw error;
  }
  throw new Error("the config loaded");
}

export const trustEntry = (folder, level = "trusted") => `[projects."${folder}"]\ntrust_level = "${level}"\n`;
