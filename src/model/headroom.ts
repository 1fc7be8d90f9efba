// How much of its rate limits a server says is left.
import * as v from "valibot";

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
  return nearest([
    ...USED_PERCENT.map((name) => 100 - read(name)),
    ...REMAINING_AND_LIMIT.map(([remaining, limit]) => (100 * read(remaining)) / read(limit)),
  ]);
}

const LimitWindow = v.nullish(v.object({ used_percent: v.nullish(v.number()) }));
const LimitsEvent = v.object({
  type: v.literal("codex.rate_limits"),
  rate_limits: v.object({ primary: LimitWindow, secondary: LimitWindow }),
});

/** A WebSocket has no headers for each response, so the server sends an event in their place. */
export function headroomInEvent(event: unknown): number | undefined {
  if (!v.is(LimitsEvent, event)) return undefined;
  const { primary, secondary } = event.rate_limits;
  return nearest([primary, secondary].map((window) => 100 - (window?.used_percent ?? Number.NaN)));
}

function nearest(percents: readonly number[]): number | undefined {
  const known = percents.filter(Number.isFinite);
  return known.length > 0 ? Math.max(Math.min(...known), 0) : undefined;
}
