import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";

/** By V8's major version. The flag must be put back to exactly this, or V8 rejects Tiro's cached bytecode. */
const USUAL_BUDGETS: Readonly<Record<string, number>> = { 11: 1_800_000, 13: 13_000_000 };
const PATIENT_BUDGET = 1_000_000_000;

/**
 * V8 optimises QuickJS once it has run a little, which takes twice as long as starting it, and which only a cell
 * that computes for a while gains from. So the module gets a larger budget of work to do before that.
 */
export function compileEngine(distFolder: string): object {
  const bytes = readFileSync(join(distFolder, "quickjs.wasm"));
  const usual = USUAL_BUDGETS[Number.parseInt(process.versions.v8, 10)];
  if (usual === undefined) return new WebAssembly.Module(bytes);
  setFlagsFromString(`--wasm-tiering-budget=${PATIENT_BUDGET}`);
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${usual}`);
  }
}
