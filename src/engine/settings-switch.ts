// What follows when a thread's settings change.
import type { GateTurn } from "../permissions/approver.ts";
import type { ThreadInfo } from "../protocol/events.ts";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { FormerModel } from "./compaction/state.ts";
import type { StepSettings } from "./settings.ts";
import { storeEnvironments } from "./site.ts";
import type { ThreadParts } from "./thread-parts.ts";

export function infoOf(
  id: string,
  path: string | undefined,
  { config, model, mode }: StepSettings,
): ThreadInfo {
  return {
    id,
    cwd: config.cwd,
    model: model.info.slug,
    modelProvider: config.model.provider.id,
    reasoningEffort: model.info.reasoningEffort ?? null,
    approvalPolicy: config.approvalPolicy,
    approvalsReviewer: config.permissions.reviewer,
    sandbox: config.sandboxPolicy,
    contextWindow: model.info.contextWindow,
    mode: mode.name,
    path: path ?? null,
  };
}

/** Puts a waiting change in force: between the steps of `turn`, or with none, between turns. */
export function adoptSettings(parts: ThreadParts, turn: GateTurn | undefined): void {
  const { settings, history, recorder } = parts;
  const previous = settings.adopt();
  if (!previous) return;
  const { current } = settings;
  const report = turn?.report ?? recorder;
  history.limitOutputs(current.model.info.toolOutputTokenLimit);
  storeEnvironments(current.config, recorder);
  if (turn && current.rig !== previous.rig) {
    for (const { gate } of previous.rig.sites) gate.endTurn();
    for (const { gate } of current.rig.sites) gate.beginTurn(turn);
  }

  const [was, is] = [describe(previous), describe(current)];
  if (was !== is)
    report.decide({ kind: "settings", by: "user", outcome: "changed", subject: is, reason: `was ${was}` });
  const switches = nameOf(previous) !== nameOf(current);
  if (switches) noteSwitch(parts, asFormer(previous), report);
  if (switches || was !== is) parts.journal?.settings(parts.info(current));
}

/** Records that the thread goes on with another model, which is told so before its first step. */
export function noteSwitch(parts: ThreadParts, former: FormerModel, report: Pick<Reporter, "decide">): void {
  const subject = parts.settings.current.model.info.slug;
  const reason = `the thread last ran on ${former.slug}`;
  report.decide({ kind: "model", by: "user", outcome: "switched", subject, reason });
  if (parts.history.entries.length > 0) parts.compaction.former ??= former;
}

function asFormer({ config, model }: StepSettings): FormerModel {
  return { slug: model.info.slug, provider: config.model.provider.id, config: () => config.model };
}

function nameOf({ config, model }: StepSettings): string {
  return `${config.model.provider.id}/${model.info.slug}`;
}

function describe({ config, mode }: StepSettings): string {
  const { sandboxPolicy, approvalPolicy, permissions, cwd } = config;
  const approval = typeof approvalPolicy === "string" ? approvalPolicy : "granular";
  return `${SANDBOX_MODES[sandboxPolicy.type]}, ${approval}, answered by ${permissions.reviewer}, ${mode.name} mode, in ${cwd}`;
}
