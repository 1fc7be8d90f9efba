/** Undefined when `text` is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isJsonObject(text: string): boolean {
  return text.trimEnd().endsWith("}") && parseJson(text) !== undefined;
}
