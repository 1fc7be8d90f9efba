/** A failure that the user can act on. Its message names the cause and the next step; no stack is shown. */
export class TiroError extends Error {}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

/** An error's own words. A system error loses Node's code, call and path, which the caller states better. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const systemWords = errorCode(error) && /^[A-Z0-9]+: ([^,]+),/.exec(error.message)?.[1];
  return systemWords || error.message;
}
