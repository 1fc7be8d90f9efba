import * as v from "valibot";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";

/** Codex answers nearly everything with `invalidRequest`, and its clients expect that. */
export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  noMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  overloaded: -32001,
} as const;

export class RpcError extends TiroError {
  readonly code: number;
  readonly data: object | undefined;

  constructor(code: number, message: string, data?: object) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export function errorBody(error: unknown): object {
  if (error instanceof RpcError) return { code: error.code, message: error.message, data: error.data };
  if (error instanceof TiroError) return { code: CODES.invalidRequest, message: error.message };
  const isSystemError = error instanceof Error && errorCode(error) !== undefined;
  const message = isSystemError ? error.message : `This is a bug in Tiro. ${describeError(error)}`;
  return { code: CODES.internal, message };
}

/** It does not quote the value, which may be a key. */
export function checked<Output>(schema: v.GenericSchema<unknown, Output>, value: unknown): Output {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;

  const [issue] = parsed.issues;
  const field = v.getDotPath(issue) ?? "params";
  if (issue.input === undefined) throw new TiroError(`Invalid request: missing field \`${field}\``);
  const expected = issue.type === "check" ? issue.message : issue.expected;
  const demand = expected ? `must be ${expected}` : "is not valid";
  throw new TiroError(`Invalid request: \`${field}\` ${demand}`);
}
