/** Far more than data needs, and far less than overflows the stack of `JSON.stringify`, which recurses. */
export const MAX_NESTING = 500;

/** For the result of `JSON.parse`, which reads any depth. */
export function isNestedTooDeeply(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth >= MAX_NESTING) return true;
  for (const inner of Object.values(value)) {
    if (typeof inner === "object" && isNestedTooDeeply(inner, depth + 1)) return true;
  }
  return false;
}

/** For a library's parser that recurses with no limit. Undefined if it has overflowed the stack. */
export function unlessTooDeep<Result>(parse: () => Result): Result | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
