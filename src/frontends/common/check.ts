import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";

export const JsonObjectSchema = v.pipe(
  v.custom<Record<string, unknown>>((value) => typeof value === "object" && value !== null, "an object"),
  v.check((value) => !Array.isArray(value), "an object"),
);

/** Throws an error that names the field. It does not quote the value, which may be a key. */
export function checked<Schema extends v.GenericSchema>(
  what: string,
  schema: Schema,
  value: unknown,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;

  const [issue] = parsed.issues;
  const path = v.getDotPath(issue);
  const field = path ? `${what}: "${path}"` : what;
  if (issue.expected === "never") throw new TiroError(`${field} is unknown. Check its spelling.`);
  if (issue.input === undefined) throw new TiroError(`${field} is missing.`);
  const hasOwnWords = ["custom", "check", "union"].includes(issue.type);
  throw new TiroError(`${field} must be ${hasOwnWords ? issue.message : issue.expected}.`);
}
