import { dirname } from "node:path";
import { openLocalEnvironment } from "../../src/environment/local/local-environment.ts";
import { load } from "../config/load.ts";
import { TIRO } from "../support/world.mjs";

/** Resolves the world's settings. `run` gives what a script prints in the real sandbox, without its errors. */
export function openConfined(w, options = {}, replaced = {}) {
  const config = { ...load(w, options), ...replaced };
  const { environment, confinement, warnings } = openLocalEnvironment(config, w.env, {
    distFolder: dirname(TIRO),
  });
  w.defer(() => environment.close());

  async function run(script, within = confinement) {
    let output = "";
    const io = { type: "pipe", onOutput: (chunk) => (output += chunk) };
    const command = { argv: ["/bin/bash", "--norc", "-c", `exec 2>/dev/null; ${script}`] };
    const request = { command, cwd: w.cwd, variables: {}, confinement: within, io };
    await (await environment.spawn(request, new AbortController().signal)).exited;
    return output;
  }
  return { confinement, warnings, run, files: environment.files };
}

/** Selects a profile with these lines as its `filesystem` table. */
export function useProfile(w, ...lines) {
  w.write(
    "~/.codex/config.toml",
    ['default_permissions = "p"', "[permissions.p.filesystem]", ...lines].join("\n"),
  );
}

/** Each file holds its own name, so the output of `cat` tells which could be read. */
export function writeNamed(w, names) {
  return names.map((name) => w.write(name, `${name} `)).join(" ");
}
