import type { Config } from "../config/config.ts";
import type { Environment } from "../environment/environment.ts";
import { openLocalEnvironment } from "../environment/local/local-environment.ts";
import type { Reviewer } from "../permissions/approver.ts";
import { Gate } from "../permissions/gate.ts";
import { ThreadRules } from "../permissions/thread-rules.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Host } from "./host.ts";

/** Who can answer the gate's questions, and who hears its rulings. */
export interface Attendance {
  readonly isAttended: boolean;
  readonly reviewer: Reviewer;
  decideBetweenTurns(ruling: Ruling): void;
}

/** Where a thread works and under which permissions. A change to either takes a new rig. */
export interface Rig {
  readonly environment: Environment;
  /** Without what has been granted since. */
  readonly confinement: Confinement | undefined;
  readonly gate: Gate;
  readonly warnings: readonly string[];
  close(): Promise<void>;
}

export async function openRig(host: Host, config: Config, attendance: Attendance): Promise<Rig> {
  const rules = await ThreadRules.load(config);
  const { environment, confinement, warnings } = openLocalEnvironment(config, host.env, host.installation);
  const reviewer = config.permissions.reviewer === "auto_review" ? attendance.reviewer : undefined;
  return {
    environment,
    confinement,
    gate: new Gate({ ...attendance, config, environment, confinement, rules, reviewer }),
    warnings: [...warnings, ...idleRuleWarnings(rules, confinement)],
    close: () => environment.close(),
  };
}

function idleRuleWarnings(rules: ThreadRules, confinement: Confinement | undefined): string[] {
  const rule = rules.current.networkRules.find(({ decision }) => decision !== "allow");
  if (!rule || (confinement?.network ?? "open") !== "open") return [];
  return [`${rule.source}: network rules have no effect, because commands do not go through the proxy.`];
}
