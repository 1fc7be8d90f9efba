// How much of its rate limits a response's headers say is left.

const USED_PERCENT = ["x-codex-primary-used-percent", "x-codex-secondary-used-percent"];
const REMAINING_AND_LIMIT = [
  ["x-ratelimit-remaining-requests", "x-ratelimit-limit-requests"],
  ["x-ratelimit-remaining-tokens", "x-ratelimit-limit-tokens"],
  ["anthropic-ratelimit-requests-remaining", "anthropic-ratelimit-requests-limit"],
  ["anthropic-ratelimit-tokens-remaining", "anthropic-ratelimit-tokens-limit"],
] as const;

/** In percent, of the limit that is nearest. Undefined if the server names none. */
export function headroomIn(headers: Readonly<Record<string, unknown>>): number | undefined {
  const read = (name: string): number => {
    const value = Number(headers[name] || Number.NaN);
    // Some gateways write -1 for a limit that they do not have.
    return value >= 0 ? value : Number.NaN;
  };
  const percents = [
    ...USED_PERCENT.map((name) => 100 - read(name)),
    ...REMAINING_AND_LIMIT.map(([remaining, limit]) => (100 * read(remaining)) / read(limit)),
  ].filter(Number.isFinite);
  return percents.length > 0 ? Math.max(Math.min(...percents), 0) : undefined;
}
