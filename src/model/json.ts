import { isNestedTooDeeply, MAX_NESTING } from "../base/nesting.ts";

/** Undefined when `text` is not JSON, or is nested too deeply to be written out again. */
export function parseJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return text.length > 2 * MAX_NESTING && isNestedTooDeeply(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

export function isJsonObject(text: string): boolean {
  return text.trimEnd().endsWith("}") && parseJson(text) !== undefined;
}

/** Text that is no JSON is a heartbeat, unless it looks like a piece of some. */
export function isHeartbeat(frame: unknown): boolean {
  return typeof frame === "string" && !/[{}]/.test(frame);
}
