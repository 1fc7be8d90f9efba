import * as v from "valibot";

/** A request to the client, and how to read its answer. */
export interface Prompt<Answer> {
  readonly method: string;
  /** Besides the thread's and the turn's ids. */
  readonly params: object;
  /** Undefined if the result has the wrong shape. */
  read(result: unknown): Answer | undefined;
}

export function reader<Result, Answer>(
  schema: v.GenericSchema<unknown, Result>,
  convert: (result: Result) => Answer,
): Prompt<Answer>["read"] {
  return (result) => {
    const parsed = v.safeParse(schema, result);
    return parsed.success ? convert(parsed.output) : undefined;
  };
}
