import { readFileSync, writeFileSync } from "node:fs";
import Module from "node:module";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** Writes V8's bytecode for every function of a chunk beside it, where src/loader.ts looks for it. */
export function writeBytecode(path) {
  setFlagsFromString("--no-lazy");
  const script = new Script(Module.wrap(readFileSync(path, "latin1")), { filename: path });
  // V8 accepts the bytecode only under the flags that were set when it was saved.
  setFlagsFromString("--lazy");
  writeFileSync(`${path}.v8`, script.createCachedData());
}
