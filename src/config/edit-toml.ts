import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { TiroError } from "../base/errors.ts";
import { formatKeyPath } from "./key-paths.ts";
import { type KeyPath, mergeTables, parseToml, type Table, tableWith } from "./toml.ts";

/** Returns `text` with one value set, and its comments and other keys as they were. */
export async function setTomlValue(
  text: string,
  file: string,
  path: KeyPath,
  value: unknown,
): Promise<string> {
  const addition = tableWith(path, value);
  const wanted = mergeTables(parseToml(text, file), addition);
  if (readsAs(text, wanted)) return text;

  // A new table reads best at the end. Only a table that is already there needs the slower editor.
  const appended = `${text.trimEnd()}\n\n${stringify(addition).trim()}\n`.trimStart();
  if (readsAs(appended, wanted)) return appended;

  const { patch } = await import("@decimalturn/toml-patch");
  const patched = patch(text, structuredClone(wanted));
  if (readsAs(patched, wanted)) return patched;
  throw new TiroError(
    `Cannot edit ${file} without changing other settings. Set ${formatKeyPath(path)} by hand.`,
  );
}

function readsAs(text: string, wanted: Table): boolean {
  try {
    return isDeepStrictEqual(parseToml(text, ""), wanted);
  } catch {
    return false;
  }
}
