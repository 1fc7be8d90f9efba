// The JSON files of memory. Each has a version.
import * as v from "valibot";
import { describeError, isMissing, TiroError } from "../../base/errors.ts";
import { MAX_FILE_MIB, readLimited } from "../../base/read-limited.ts";

export const FORMAT = 1;

const Versioned = v.pipe(v.string(), v.parseJson(), v.looseObject({ version: v.number() }));

export function storedText(value: object): string {
  return `${JSON.stringify({ version: FORMAT, ...value })}\n`;
}

export function readIfThere(path: string): Buffer | undefined {
  try {
    return readLimited(path, MAX_FILE_MIB);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new TiroError(
      `Cannot read ${path}: ${describeError(error)}. Put a readable file in its place, or remove it.`,
    );
  }
}

/** A damaged file counts as missing, so that what it held is made again. A newer Tiro's is not touched. */
export function readStored<Value>(path: string, schema: v.GenericSchema<unknown, Value>): Value | undefined {
  const file = v.safeParse(Versioned, readIfThere(path)?.toString());
  if (!file.success) return undefined;
  if (file.output.version > FORMAT)
    throw new TiroError(`${path} was written by a newer Tiro. Upgrade Tiro to use its memory.`);
  const parsed = v.safeParse(schema, file.output);
  return parsed.success ? parsed.output : undefined;
}
