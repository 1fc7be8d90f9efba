import type { HrTime } from "@opentelemetry/api";
import type { Resource } from "@opentelemetry/resources";
import { VERSION } from "../../base/version.ts";
import type { FeatureContext, FeatureTurn, RequestEnd } from "../../engine/feature.ts";
import type { Decision } from "../../protocol/decisions.ts";
import type { TurnEnd } from "../../protocol/events.ts";
import type { CallEntry } from "../../protocol/history.ts";
import type { Destination, OtelSettings } from "./settings.ts";

export const SCOPE = { name: "tiro", version: VERSION };

export interface ObserverSetup {
  readonly context: FeatureContext;
  readonly settings: OtelSettings;
  readonly destination: Destination;
  readonly resource: Resource;
}

/** What hears of the end of something that has begun, and of how long it took. */
export type Ending<End> = (end: End, ms: number) => void;

export interface TurnOutcome {
  readonly status: TurnEnd["status"];
  readonly answer: string | null;
}

/** It is given no argument, result or error text, since those can quote files, and prompts only on request. */
export interface Observer {
  turn(turn: Pick<FeatureTurn, "id" | "task">): Ending<TurnOutcome>;
  request(): Ending<Omit<RequestEnd, "error">>;
  call(call: Pick<CallEntry, "name" | "call_id">): Ending<{ isError: boolean }>;
  prompt?(length: number, text: string | undefined): void;
  decision?(decision: Pick<Decision, "kind" | "outcome" | "by">): void;
  compaction?(trigger: string): void;
  /** Sends what it holds. */
  close(): Promise<void>;
}

export function timeNow(): HrTime {
  const ms = Date.now();
  return [Math.floor(ms / 1000), (ms % 1000) * 1e6];
}
