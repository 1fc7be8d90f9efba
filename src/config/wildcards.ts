/** Whether a name matches any of the patterns, in which `*` and `?` are wild and case does not matter. */
export function matcher(patterns: readonly string[]): (name: string) => boolean {
  const alternatives = patterns.map((pattern) =>
    pattern
      .replace(/[.+^${}()|[\]\\]/g, "\\$&")
      .replaceAll("?", ".")
      .replace(/\*+/g, ".*"),
  );
  const expression = new RegExp(`^(?:${alternatives.join("|")})$`, "is");
  return (name) => patterns.length > 0 && expression.test(name);
}
