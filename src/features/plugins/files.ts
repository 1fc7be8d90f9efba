// What a plugin's and a marketplace's files may say and name.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { readUserFile } from "../../config/toml.ts";

/** Such a name is safe as a folder's. */
export const NAME = /^\w[\w.-]{0,99}$/;
export const name = v.pipe(v.string("a string"), v.regex(NAME, "made of letters, digits, `.`, `_` and `-`"));
/** Text that only describes, and so is never worth refusing a file for. */
export const remark = v.fallback(v.optional(v.string()), undefined);

/** The real path of `path`, which is relative to the real path `root`. Throws if it leads elsewhere. */
export function within(root: string, path: string): string {
  const real = realPath(resolve(root, path));
  if (isInside(real, root)) return real;
  throw new TiroError(
    `${JSON.stringify(path)} leads out of ${root}. Only paths inside that folder can be used.`,
  );
}

export function firstExisting(root: string, paths: readonly string[]): string | undefined {
  return paths.find((path) => existsSync(join(root, path)));
}

export function readJson<Schema extends v.GenericSchema>(
  file: string,
  schema: Schema,
): v.InferOutput<Schema> {
  const text = readUserFile(file);
  if (text === undefined) throw new TiroError(`${file} does not exist.`);
  return checked(parseJson(text, file), schema, file);
}

/** A message in `schema` completes "KEY must be ...". */
export function checked<Schema extends v.GenericSchema>(
  value: unknown,
  schema: Schema,
  place: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const key = v.getDotPath(issue);
  const fault = issue.input === undefined ? "is missing" : `must be ${issue.message}`;
  throw new TiroError(`${place}: ${key ? `\`${key}\`` : "it"} ${fault}.`);
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message may quote the file, which may hold a token.
    const position = /at position (\d+)/.exec(describeError(error))?.[1];
    const line = position === undefined ? "" : `:${text.slice(0, Number(position)).split("\n").length}`;
    throw new TiroError(
      `${file}${line}: invalid JSON. Look for a comment, or a comma or quote out of place.`,
    );
  }
}
