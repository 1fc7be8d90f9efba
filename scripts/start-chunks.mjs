// A bundler cuts out every module that two lazy chunks share, and a start would then open forty small files.
import { join } from "node:path";
import { projectRoot } from "./install.mjs";

/** Each chunk holds what its roots import, but for what an earlier one has. */
const ROOTS = {
  cli: ["src/frontends/cli/cli.ts"],
  engine: ["src/wiring.ts", "src/frontends/exec/exec.ts"],
};

function importedBy(roots, context) {
  const reached = new Set(roots.map((root) => join(projectRoot, root)));
  for (const id of reached) {
    for (const imported of context.getModuleInfo(id)?.importedIds ?? []) reached.add(imported);
  }
  return reached;
}

/** The bundler's `codeSplitting` option. */
export function startChunks() {
  let chunks;
  function name(id, context) {
    chunks ??= Object.entries(ROOTS).map(([chunk, roots]) => [chunk, importedBy(roots, context)]);
    return chunks.find(([, modules]) => modules.has(id))?.[0];
  }
  return { groups: [{ name, debugName: "start" }], includeDependenciesRecursively: false };
}
