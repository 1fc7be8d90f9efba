// What the two phases of a run share.
import type { Redact } from "../../base/redact.ts";
import type { Config } from "../../config/config.ts";
import type { RequestContext } from "../../engine/host.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import type { MemoryJob } from "../../protocol/extensions/memory.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import type { Memory } from "./memory.ts";
import type { MemorySettings } from "./settings.ts";

export type Outcome = Extract<Ruling, { kind: "memory" }>["outcome"];

export interface Run {
  readonly job: MemoryJob;
  readonly host: RequestContext;
  readonly config: Config;
  /** That of the user's own threads. What it lets them write is not trusted. */
  readonly confinement: Confinement | undefined;
  readonly settings: MemorySettings;
  readonly memory: Memory;
  readonly redact: Redact;
  /** Aborts at the time limit. */
  readonly signal: AbortSignal;
  record(outcome: Outcome, subject: string, reason: string): void;
}

/** The model that `-m NAME` would give, or else the config's own. */
export async function modelNamed(
  { job, host, config }: Run,
  name: string | undefined,
): Promise<Config["model"]> {
  const flags = { ...job.config.flags, model: name };
  return (await host.findModel(name === undefined ? config : host.readConfig({ ...job.config, flags })))
    .model;
}
