import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { TiroError } from "../base/errors.ts";
import { formatKeyPath } from "./key-paths.ts";
import { type KeyPath, mergeTables, parseToml, type Table, tableWith, tableWithout } from "./toml.ts";

/** Returns `text` with one value set, or removed if that is null, and its comments and other keys as they were. */
export async function setTomlValue(
  text: string,
  file: string,
  path: KeyPath,
  value: unknown,
): Promise<string> {
  const addition = tableWith(path, value);
  const others = tableWithout(parseToml(text, file), path);
  const wanted = value === null ? others : mergeTables(others, addition);
  if (readsAs(text, wanted)) return text;

  // A new table reads best at the end. Only a table that is already there needs the slower editor.
  const added = value === null ? "" : stringify(addition).trim();
  const appended = `${text.trimEnd()}\n\n${added}\n`.trimStart();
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
    return isDeepStrictEqual(structuredClone(parseToml(text, "")), structuredClone(wanted));
  } catch {
    return false;
  }
}
