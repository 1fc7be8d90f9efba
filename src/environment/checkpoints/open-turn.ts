// The record of a turn under way. Its first line is the turn. Each patch appends a line with what it is about to
// write, so that a turn of many patches does not write the whole again for each.
import { appendFileSync, existsSync } from "node:fs";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { PRIVATE_FILE } from "../../base/private-files.ts";
import { type OpenTurn, OpenTurnSchema } from "./records.ts";
import { parseRecord, readIfThere } from "./store.ts";

const NamedLineSchema = v.pipe(v.string(), v.parseJson(), OpenTurnSchema.entries.named);

export function appendNamed(path: string, named: OpenTurn["named"]): void {
  if (!existsSync(path)) throw snapshotGoneError();
  appendFileSync(path, `\n${JSON.stringify(named)}`, { mode: PRIVATE_FILE });
}

export function snapshotGoneError(): TiroError {
  return new TiroError("The snapshot from before the turn is gone.");
}

/** Undefined if the file is missing or empty. */
export function readOpenTurn(path: string): OpenTurn | undefined {
  const [first, ...later] = readIfThere(path)?.split("\n") ?? [];
  if (!first) return undefined;
  const turn = parseRecord(first, OpenTurnSchema, path);
  // A kill can tear the last line, whose patch has not begun then.
  if (!v.safeParse(NamedLineSchema, later.at(-1)).success) later.pop();
  const all = [
    ...turn.named,
    ...later.flatMap((line) => parseRecord(line, OpenTurnSchema.entries.named, path)),
  ];
  const earliest = new Map<string, OpenTurn["named"][number]>();
  for (const named of all) if (!earliest.has(named.path)) earliest.set(named.path, named);
  return { ...turn, named: [...earliest.values()] };
}
