// How a command passes the gate: judge, ask, run, and escalate if the sandbox denied it something.
import { resolve, sep } from "node:path";
import type { Enforcement } from "../environment/environment.ts";
import type { ApprovalAnswer, Reach } from "../protocol/approvals.ts";
import { mayPrompt } from "../protocol/policies.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import { type Denial, findDenial } from "../sandbox/denial.ts";
import { liftAllButDenials, widen } from "../sandbox/widen.ts";
import { type Admission, type Passage, refusalOf } from "./admission.ts";
import type { CommandEffect, Permit } from "./effect.ts";
import { HostGate } from "./host-gate.ts";
import { type CommandSituation, judgeCommand, judgeRetry } from "./judge-command.ts";
import { type Asking, SANDBOXED } from "./judgement.ts";

const SKILL_FOLDER = /[\\/]\.(?:agents|codex|tiro|claude)[\\/]skills[\\/]/;

export async function passCommand<Result>(
  admission: Admission<CommandEffect, Result>,
): Promise<Passage<Result>> {
  return new CommandPassage(admission, await enforcementFor(admission)).pass();
}

async function enforcementFor({ parts, turn }: Admission<CommandEffect, unknown>): Promise<Enforcement> {
  const { confinement } = parts.grants;
  if (!confinement) return { level: "full" };
  const enforcement = await parts.environment.enforcement(confinement);
  if (enforcement.level === "none")
    turn.report.warn(`Commands cannot be sandboxed, so none runs unasked: ${enforcement.detail}.`);
  if (enforcement.level === "weaker")
    turn.report.warn(`The sandbox is weaker on this machine: ${enforcement.detail}.`);
  return enforcement;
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
    return this.#runThenOfferRetry(await this.#accept(ruled.answer, judgement), true);
  }

  /** The retry is always asked about, even after a yes to the first attempt: that yes was to less. */
  async #runThenOfferRetry(reach: Reach, wasSeen: boolean): Promise<Passage<Result>> {
    const admission = this.#admission;
    const first = await admission.attempt(this.#permit(reach, wasSeen));
    const asking = this.#denial && judgeRetry(admission.effect, this.#denial, this.#situation());
    if (!asking || admission.turn.signal.aborted) return first;

    const ruled = await admission.ask(asking).catch(() => undefined);
    if (!ruled?.isApproved)
      return first.type === "done"
        ? { ...first, note: ruled && `It was not run again: ${ruled.reason}.` }
        : first;
    return admission.attempt(this.#permit(await this.#accept(ruled.answer, asking), true));
  }

  /** Remembers what the answer grants beyond this once, and returns how far the command may reach now. */
  async #accept(answer: ApprovalAnswer | undefined, asking: Asking): Promise<Reach> {
    const { effect, parts, turn } = this.#admission;
    if (answer?.type === "alwaysAllowPrefix") await parts.rules.savePrefix(answer.prefix, turn.report);
    const accepted =
      answer?.type === "accept" ? answer : asking.choices.findLast((choice) => choice.type === "accept");
    const reach = accepted?.reach ?? SANDBOXED;

    if (answer?.type === "accept" && answer.scope === "thread") {
      parts.grants.approveCommand(effect, reach);
      // The remedy for a denial is a path or the network, which the thread's other commands will need too.
      if (reach.type === "widened" && this.#denial) parts.grants.grant(reach.permissions, "thread");
    }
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
      isSkillScript(word) {
        const path = resolve(effect.cwd, word);
        return SKILL_FOLDER.test(path) || skillRoots.some((root) => path.startsWith(root));
      },
    };
  }

  #permit(reach: Reach, wasSeen: boolean): Permit {
    const { parts, work } = this.#admission;
    const base = parts.grants.confinement;
    const confinement = base && this.#confinementFor(reach, base);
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

  #confinementFor(reach: Reach, base: Confinement): Confinement | undefined {
    if (reach.type === "sandboxed") return base;
    if (reach.type === "widened") return widen(base, reach.permissions);
    return base.hasDeniedReads && this.#enforcement.level !== "none" ? liftAllButDenials(base) : undefined;
  }

  #examine(
    output: string,
    exitCode: number,
    confinement: Confinement,
    proxy: HostGate | undefined,
  ): string | undefined {
    const { effect, parts } = this.#admission;
    const record = (reason: string): void =>
      parts.decide({ kind: "denial", by: "code", outcome: "denied", subject: effect.script, reason });

    // A host has had its question already, so it is no ground for a retry.
    const refusals = [...(proxy?.refusals ?? [])].map(([host, reason]) => `${host} (${reason})`).join(", ");
    if (refusals) {
      record(`the proxy refused ${refusals}`);
      return `Sandbox: the proxy refused ${refusals}.`;
    }

    const writesFailAsPermission = this.#enforcement.level === "weaker" || process.platform === "darwin";
    const denial = findDenial({ output, exitCode, cwd: effect.cwd, confinement, writesFailAsPermission });
    if (!denial) return undefined;
    if (exitCode !== 0) this.#denial = denial;
    record(`the sandbox denied it ${denial.what}`);
    return `Sandbox: ${denial.what} was denied. ${this.#wayOut(denial)}`;
  }

  #wayOut({ what }: Denial): string {
    const { config, hasApprover } = this.#admission.parts;
    const isGit = /^writing .*[\\/]\.git([\\/]|$)/.test(what) && !config.permissions.writableGit;
    const setting = isGit
      ? " The user can allow commits with sandbox_workspace_write.writable_git = true."
      : "";
    const canAsk =
      hasApprover &&
      config.permissions.mayLeaveSandbox &&
      mayPrompt(config.approvalPolicy, "sandbox_approval");
    const advice = canAsk
      ? 'If the task needs it, ask with sandbox_permissions "require_escalated" and a justification.'
      : "Nobody can approve more in this run: do without it, or tell the user.";
    return advice + setting;
  }
}
