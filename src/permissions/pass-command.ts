// How a command passes the gate: judge, ask, run, and escalate if the sandbox denied it something.
import { resolve, sep } from "node:path";
import { abortable, unlessAborted } from "../base/async.ts";
import type { Enforcement } from "../environment/environment.ts";
import type { ApprovalAnswer, Reach } from "../protocol/approvals.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Denial } from "../sandbox/denial.ts";
import { liftAllButDenials } from "../sandbox/widen.ts";
import { type Admission, type Passage, refusalOf } from "./admission.ts";
import type { CommandEffect, Permit } from "./effect.ts";
import { explainDenial } from "./explain-denial.ts";
import { HostGate } from "./host-gate.ts";
import { type CommandSituation, judgeCommand, judgeRetry } from "./judge-command.ts";
import { SANDBOXED } from "./judgement.ts";

const MAX_RETRIES = 3;
const SKILL_FOLDER = /[\\/]\.(?:agents|codex|tiro|claude)[\\/]skills[\\/]/;

export async function passCommand<Result>(
  admission: Admission<CommandEffect, Result>,
): Promise<Passage<Result>> {
  return new CommandPassage(admission, await enforcementFor(admission)).pass();
}

async function enforcementFor({
  parts,
  turn,
  work,
}: Admission<CommandEffect, unknown>): Promise<Enforcement> {
  const { confinement } = parts.grants;
  if (!confinement) return { level: "full" };
  const enforcement = await abortable(parts.environment.enforcement(confinement), work.signal);
  const where = parts.machine && ` in the environment "${parts.machine}"`;
  if (enforcement.level === "none")
    turn.report.warn(
      `Commands cannot be sandboxed${where ?? ""}, so none runs unasked: ${enforcement.detail}.`,
    );
  if (enforcement.level === "weaker")
    turn.report.warn(`The sandbox is weaker${where ?? " on this machine"}: ${enforcement.detail}.`);
  return enforcement;
}

/** A second denial's remedy adds to the first's. */
function withEarlierGrant({ what, remedy }: Denial, reach: Reach): Denial {
  if (!remedy || reach.type !== "widened") return { what, remedy };
  const { write, read, network, unixSockets } = reach.permissions;
  return {
    what,
    remedy: {
      write: [...write, ...remedy.write],
      read: [...read, ...remedy.read],
      network: network || remedy.network,
      unixSockets: unixSockets || remedy.unixSockets,
    },
  };
}

function withNote<Result>(passage: Passage<Result>, note: string): Passage<Result> {
  return passage.type === "done" ? { ...passage, note } : passage;
}

class CommandPassage<Result> {
  readonly #admission: Admission<CommandEffect, Result>;
  readonly #enforcement: Enforcement;
  /** What made the latest attempt fail, if the sandbox did and more reach could help. */
  #denial: Denial | undefined;

  constructor(admission: Admission<CommandEffect, Result>, enforcement: Enforcement) {
    this.#admission = admission;
    this.#enforcement = enforcement;
  }

  async pass(): Promise<Passage<Result>> {
    const admission = this.#admission;
    const judgement = judgeCommand(admission.effect, this.#situation());
    if (judgement.outcome === "forbid") return admission.forbid(judgement);
    admission.work.onAdmitted();

    const approvedBefore = admission.parts.grants.approvedReach(admission.effect);
    if (approvedBefore) {
      admission.allowAsBefore();
      return this.#runThenOfferRetry(approvedBefore, true);
    }
    if (judgement.outcome === "allow") {
      admission.allow(judgement);
      return this.#runThenOfferRetry(judgement.reach, false);
    }
    const ruled = await admission.ask(judgement);
    if (!ruled.isApproved) return refusalOf(ruled);
    return this.#runThenOfferRetry(await this.#accept(ruled.answer), true);
  }

  /** A retry is always asked about, even after a yes to the attempt before it: that yes was to less. */
  async #runThenOfferRetry(firstReach: Reach, wasSeen: boolean): Promise<Passage<Result>> {
    const admission = this.#admission;
    const { signal } = admission.work;
    let reach = firstReach;
    let passage = await admission.attempt(await this.#permit(reach, wasSeen));

    for (let retries = 0; this.#denial && retries < MAX_RETRIES && !signal.aborted; retries++) {
      const asking = judgeRetry(admission.effect, withEarlierGrant(this.#denial, reach), this.#situation());
      if (!asking) break;
      const ruled = await admission.ask(asking).catch((error: unknown) => unlessAborted(error, signal));
      if (!ruled) break;
      if (!ruled.isApproved) return withNote(passage, `It was not run again: ${ruled.reason}.`);
      reach = await this.#accept(ruled.answer);
      passage = await admission.attempt(await this.#permit(reach, true));
    }
    return passage;
  }

  /** Remembers what the answer grants beyond this once, and returns how far the command may reach now. */
  async #accept(answer: ApprovalAnswer | undefined): Promise<Reach> {
    const { effect, parts, turn } = this.#admission;
    const reach = (answer && "reach" in answer && answer.reach) || SANDBOXED;
    if (answer?.type === "alwaysAllowPrefix") await parts.rules.savePrefix(answer.prefix, turn.report);
    if (answer?.type === "accept" && answer.scope === "thread") parts.grants.approveCommand(effect, reach);
    return reach;
  }

  #situation(): CommandSituation {
    const { effect, parts } = this.#admission;
    const { homes } = parts.config;
    const skillRoots = [homes.tiro, homes.codex].map((home) => resolve(home, "skills") + sep);
    return {
      ...this.#admission.situation(),
      enforcement: this.#enforcement,
      rules: parts.rules.current,
      rulesMayLeaveSandbox: parts.config.permissions.rulesMayLeaveSandbox,
      isSkillScript(word) {
        const path = resolve(effect.cwd, word);
        return SKILL_FOLDER.test(path) || skillRoots.some((root) => path.startsWith(root));
      },
    };
  }

  async #permit(reach: Reach, wasSeen: boolean): Promise<Permit> {
    const { parts, work } = this.#admission;
    const base = parts.grants.confinement;
    const confinement = base && (await this.#confinementFor(reach, base));
    const lists = parts.config.permissions.network;
    const proxy =
      confinement?.network === "proxy" && lists ? new HostGate(parts, lists, work.itemId) : undefined;
    this.#denial = undefined;
    return {
      confinement,
      proxy,
      distrustsWorkspace: base !== undefined && !confinement && !wasSeen,
      isElevated: confinement !== base || parts.grants.hasTurnGrants,
      examine: confinement && ((output, exitCode) => this.#examine(output, exitCode, confinement, proxy)),
    };
  }

  async #confinementFor(reach: Reach, base: Confinement): Promise<Confinement | undefined> {
    const { parts, work } = this.#admission;
    if (reach.type === "sandboxed") return base;
    if (reach.type === "widened")
      return abortable(parts.environment.widen(base, reach.permissions), work.signal);
    return base.hasDeniedReads && this.#enforcement.level !== "none" ? liftAllButDenials(base) : undefined;
  }

  async #examine(
    output: string,
    exitCode: number,
    confinement: Confinement,
    proxy: HostGate | undefined,
  ): Promise<string | undefined> {
    const { effect, parts } = this.#admission;
    const record = (reason: string): void =>
      parts.decide({ kind: "denial", by: "code", outcome: "denied", subject: effect.script, reason });

    // A host has had its question already, so it is no ground for a retry.
    const refusals = [...(proxy?.refusals ?? [])].map(([host, reason]) => `${host} (${reason})`).join(", ");
    if (refusals) {
      record(`the proxy refused ${refusals}`);
      return `Sandbox: the proxy refused ${refusals}.`;
    }

    const { environment } = parts;
    const writesFailAsPermission = this.#enforcement.level === "weaker" || environment.platform === "darwin";
    const evidence = { output, exitCode, cwd: effect.cwd, confinement, writesFailAsPermission };
    // The command's result stands, even if its machine can no longer be asked why it failed.
    const denial = await environment.findDenial(evidence).catch(() => undefined);
    if (!denial) return undefined;
    if (exitCode !== 0) this.#denial = denial;
    record(`the sandbox denied it ${denial.what}`);
    return explainDenial(denial, exitCode, parts);
  }
}
