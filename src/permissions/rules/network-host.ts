/** A host as network rules hold it; undefined if the text is not one specific host. */
export function ruleHost(text: string): string | undefined {
  const written = text.trim();
  if (/[/?#]/.test(written)) return undefined;
  const withoutPort = written.startsWith("[")
    ? /^\[([^\]]*)\](:\d+)?$/.exec(written)?.[1]
    : written.replace(/^([^:]+):\d+$/, "$1");
  const host = withoutPort
    ?.replace(/(?<!\.)\.+$/, "")
    .trim()
    .toLowerCase();
  return host && !/[\s*]/.test(host) ? host : undefined;
}
