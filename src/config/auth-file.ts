// auth.json: Tiro's own, which `tiro login` writes, and Codex's, which is only read.
import { join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../base/errors.ts";
import { mapOf } from "./schema.ts";
import { readUserFile } from "./toml.ts";

export const AUTH_FILE = "auth.json";
export const AUTH_FILE_VERSION = 1;

export interface StoredKeys {
  readonly file: string;
  /** By provider. */
  readonly keys: ReadonlyMap<string, string>;
  readonly usesChatGpt: boolean;
}

const authFileSchema = v.lazy(() =>
  v.object({
    version: v.optional(v.literal(AUTH_FILE_VERSION)),
    keys: v.optional(mapOf(v.string())),
    OPENAI_API_KEY: v.nullish(v.string()),
    tokens: v.optional(v.unknown()),
  }),
);

export function readStoredKeys(home: string): StoredKeys {
  const file = join(home, AUTH_FILE);
  const text = readUserFile(file);
  if (text === undefined) return { file, keys: new Map(), usesChatGpt: false };

  // The parser's own message would quote the file.
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), authFileSchema), text);
  if (!result.success) {
    throw new TiroError(
      `${file} is damaged, or comes from a newer version, so no API key can be read from it. Repair or remove it.`,
    );
  }
  const { keys, OPENAI_API_KEY: openai, tokens } = result.output;
  const all = { ...(openai && { openai }), ...keys };
  return { file, keys: new Map(Object.entries(all)), usesChatGpt: Boolean(tokens) };
}
