#!/usr/bin/env node
// Starts main.ts. Compiling is half of Tiro's own start-up, so each chunk is loaded with the bytecode that the
// build left beside it. Another version of V8 rejects that bytecode and compiles the source as usual.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const chunks = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  if (!name.startsWith("./")) return require(name);
  const known = chunks.get(name);
  if (known) return known.exports;

  const filename = join(__dirname, name);
  const bytecodePath = `${filename}.v8`;
  const cachedData = existsSync(bytecodePath) ? readFileSync(bytecodePath) : undefined;
  // As `wrap` from node:module does, which takes two milliseconds to load.
  const source = `(function (exports, require, module, __filename, __dirname) { ${readFileSync(filename, "latin1")}\n});`;
  const run = new Script(source, { filename, cachedData }).runInThisContext();
  const chunk = { exports: {} };
  chunks.set(name, chunk);
  run(chunk.exports, load, chunk, filename, __dirname);
  return chunk.exports;
}

load("./main.cjs");
