// What a thread records about itself while memory is on. It is kept in the rollout, and follows forks and rewinds.
import * as v from "valibot";
import { isUuid } from "../../base/ids.ts";
import type { ProviderConfig } from "../../config/config.ts";
import { isLocalProvider } from "../../engine/carried-over.ts";
import { FORMAT } from "./stored.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

const PlaceSchema = v.object({ provider: v.string(), host: v.string() });
const MarkSchema = v.object({
  version: v.literal(FORMAT),
  /** The threads that it was forked from, and then itself. */
  lineage: v.array(v.pipe(v.string(), v.check(isUuid))),
  /** Where its requests went, the latest last. */
  places: v.array(PlaceSchema),
  /** The first outside content that it took in. */
  taint: v.nullable(v.string()),
});

export type Place = v.InferOutput<typeof PlaceSchema>;
export type Mark = v.InferOutput<typeof MarkSchema>;

export function parseMark(value: unknown): Mark | undefined {
  return v.is(MarkSchema, value) ? value : undefined;
}

export function placeOf({ id, baseUrl }: ProviderConfig): Place {
  return { provider: id, host: new URL(baseUrl).hostname };
}

export function isSamePlace(a: Place, b: Place | undefined): boolean {
  return a.provider === b?.provider && a.host === b.host;
}

/** Why a thread may not be sent to `target`, if it may not. `isNamed` says that the config chose that model. */
export function objectionToSending(
  places: readonly Place[],
  target: Place,
  isNamed: boolean,
): string | undefined {
  // Another server on this machine may be a local model, or a gateway to a hosted one. Each side assumes the worse.
  const local = places.filter(({ provider, host }) => isLocalProvider(provider) || LOOPBACK.test(host));
  const isTargetLocal = isLocalProvider(target.provider) && LOOPBACK.test(target.host);
  if (!isTargetLocal && !local.every((place) => isSamePlace(place, target)))
    return `it ran on a local model, and ${target.provider} may not be one`;
  // Only the last provider has seen all of it.
  if (!isNamed && !isSamePlace(target, places.at(-1)))
    return `it last ran on another provider than ${target.provider}, and memories.extract_model is not set`;
  return undefined;
}
