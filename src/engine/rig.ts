import type { Config, EnvironmentChoice } from "../config/config.ts";
import { environmentHome, LOCAL } from "../config/environments.ts";
import type { Environment } from "../environment/environment.ts";
import { type OpenedEnvironment, openLocalEnvironment } from "../environment/local/local-environment.ts";
import type { Reviewer } from "../permissions/approver.ts";
import { Gate } from "../permissions/gate.ts";
import { ThreadRules } from "../permissions/thread-rules.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Host } from "./host.ts";
import type { Site } from "./site.ts";

/** Who can answer the gate's questions, and who hears its rulings. */
export interface Attendance {
  readonly isAttended: boolean;
  readonly reviewer: Reviewer;
  decideBetweenTurns(ruling: Ruling): void;
}

/** Each has a gate of its own, so that no grant holds on another machine. */
export interface GatedSite extends Site {
  readonly gate: Gate;
  readonly warnings: readonly string[];
}

/** Where a thread works and under which permissions. A change to either takes a new rig. */
export interface Rig {
  /** This machine, whether or not the thread works on it. Attachments and token commands belong here. */
  readonly environment: Environment;
  /** What sandboxed commands are held to on this machine. */
  readonly confinement: Confinement | undefined;
  /** The primary one first. */
  readonly sites: readonly [GatedSite, ...GatedSite[]];
  /** The primary one's. */
  readonly gate: Gate;
  readonly warnings: readonly string[];
  close(): Promise<void>;
}

interface Makings {
  readonly host: Host;
  readonly config: Config;
  readonly attendance: Attendance;
  readonly local: OpenedEnvironment;
}

export async function openRig(host: Host, config: Config, attendance: Attendance): Promise<Rig> {
  const local = openLocalEnvironment(config, host.env, host.installation);
  const makings = { host, config, attendance, local };
  const attempts = await Promise.allSettled(config.environments.map((choice) => openSite(choice, makings)));
  const sites = attempts.flatMap((attempt) => (attempt.status === "fulfilled" ? [attempt.value] : []));
  const close = async (): Promise<void> => {
    const environments = new Set([local, ...sites].map(({ environment }) => environment));
    await Promise.all([...environments].map((environment) => environment.close()));
  };

  const [primary, ...others] = sites;
  const failure = attempts.find((attempt) => attempt.status === "rejected");
  if (failure || !primary) {
    await close();
    throw failure?.reason;
  }
  const { environment, confinement } = local;
  const warnings = sites.flatMap((site) => site.warnings);
  return { environment, confinement, sites: [primary, ...others], gate: primary.gate, warnings, close };
}

async function openSite(choice: EnvironmentChoice, makings: Makings): Promise<GatedSite> {
  const { attendance, config: here } = makings;
  let gate: Gate | undefined;
  const { config, environment, confinement, warnings } = await reach(choice, makings, (ruling) =>
    gate?.decide(ruling),
  );
  try {
    const rules = await ThreadRules.load(config, environmentHome(here.homes, choice.id));
    const machine = choice.id === LOCAL && here.environments.length === 1 ? undefined : choice.id;
    gate = new Gate({ ...attendance, config, environment, machine, confinement, rules });
    const allWarnings = [...warnings, ...idleRuleWarnings(rules, confinement)];
    return { config, environment, confinement, gate, warnings: allWarnings };
  } catch (error) {
    await environment.close();
    throw error;
  }
}

async function reach(
  { id, remote }: EnvironmentChoice,
  { host, config, local }: Makings,
  decide: (ruling: Ruling) => void,
): Promise<OpenedEnvironment & Site> {
  if (!remote) return { ...local, config };
  const { openRemoteEnvironment } = await import("../environment/remote/remote-environment.ts");
  return openRemoteEnvironment({ id, remote, config, env: host.env, confinement: local.confinement, decide });
}

function idleRuleWarnings(rules: ThreadRules, confinement: Confinement | undefined): string[] {
  const rule = rules.current.networkRules.find(({ decision }) => decision !== "allow");
  if (!rule || (confinement?.network ?? "open") !== "open") return [];
  return [`${rule.source}: network rules have no effect, because commands do not go through the proxy.`];
}
