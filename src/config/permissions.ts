// Who may approve what: the policies and permissions that the settings ask for, held to the requirements.
import { TiroError } from "../base/errors.ts";
import type { SandboxPolicy } from "../protocol/policies.ts";
import type { AutoReviewConfig, Config, PermissionsConfig, Project } from "./config.ts";
import { isFolder, resolveUserPath } from "./homes.ts";
import { describeSetting, type Layer, originOf, type Warn } from "./layer.ts";
import {
  approvalLimits,
  brokenLimit,
  type Choice,
  enforce,
  listsModel,
  placeOf,
  profileLimits,
  reviewerLimits,
  sandboxLimits,
} from "./limits.ts";
import { rulesOutHosts } from "./network.ts";
import { MAX_TIMER_MS } from "./providers.ts";
import type { Requirements } from "./requirements.ts";
import type { RuleFiles } from "./rule-files.ts";
import { chooseSandbox } from "./sandbox.ts";
import { sandboxRequest } from "./sandbox-request.ts";
import type { Settings } from "./settings.ts";
import type { Sources } from "./sources.ts";

interface Situation {
  readonly project: Project;
  readonly model: string | undefined;
  readonly rules: RuleFiles;
  readonly readOnlyByDefault: boolean;
  /** As given to `--add-dir`. */
  readonly extraRoots: readonly string[];
}

export function choosePermissions(
  sources: Sources,
  situation: Situation,
): Pick<Config, "approvalPolicy" | "sandboxPolicy" | "permissions"> {
  const { settings, layers, requirements, env, warn } = sources;
  const { project, model, rules } = situation;
  const approval = settings.approval_policy ?? (project.trust === "untrusted" ? "untrusted" : "on-request");
  const approvalChoice = { value: approval, place: placeOf(layers, "approval_policy") };

  const extraRoots = situation.extraRoots.map((root) => resolveUserPath(root, ".", env));
  const request = sandboxRequest(sources, project.trust !== undefined && !situation.readOnlyByDefault);
  const sandbox = chooseSandbox(request, sandboxLimits(requirements, model), extraRoots, sources);
  if (extraRoots.length > 0) checkExtraRoots(extraRoots, sandbox.policy, warn);

  const features = settings.features ?? {};
  const ignoresAllowRules = requirements.some(({ values }) =>
    listsModel(values.auto_review?.ignore_rules, model),
  );
  return {
    approvalPolicy: enforce(approvalChoice, approvalLimits(requirements), warn),
    sandboxPolicy: sandbox.policy,
    permissions: {
      profile: sandbox.profile,
      deniedPaths: requirements.flatMap(({ deniedPaths }) => deniedPaths),
      deniedGlobs: [
        ...(sandbox.deniedGlobs ?? []),
        ...requirements.flatMap(({ deniedGlobs }) => deniedGlobs),
      ],
      // The user's limit on the search must not keep a required glob from matching.
      globScanMaxDepth: requirements.some(({ deniedGlobs }) => deniedGlobs.length > 0)
        ? undefined
        : sandbox.globScanMaxDepth,
      writableGit: settings.sandbox_workspace_write?.writable_git === true && mayWriteGit(sources),
      network: sandbox.network,
      ruleFiles: ignoresAllowRules ? [] : rules.trusted,
      restrictOnlyRuleFiles: [...(ignoresAllowRules ? rules.trusted : []), ...rules.unconfirmed],
      requiredRules: requirements.flatMap((file) => file.rules),
      mayLeaveSandbox: !requirements.some(holdsOnlyInSandbox),
      rulesMayLeaveSandbox: allowsFullAccess(requirements, model),
      reviewer: chooseReviewer(sources, model),
      autoReview: autoReviewConfig(settings),
      requestPermissionsTool: features.request_permissions_tool ?? false,
      additionalPermissions: features.exec_permission_approvals ?? features.request_permissions ?? false,
      stdinApproval: features.write_stdin_approval ?? true,
    },
  };
}

/** Whether the automatic reviewer might run, and on the thread's model for want of one of its own. */
export function modelMayReview(
  user: readonly Layer[],
  project: readonly Layer[],
  requirements: readonly Requirements[],
): boolean {
  const confirmed = [...user, ...requirements.map(({ layer }) => layer)];
  if (originOf(confirmed, ["auto_review", "model"])) return false;
  const isAskedFor = [...user, ...project].some(
    ({ table }) => (table.approvals_reviewer ?? "user") !== "user",
  );
  return isAskedFor || brokenLimit("user", reviewerLimits(requirements, undefined)) !== undefined;
}

function allowsFullAccess(requirements: readonly Requirements[], model: string | undefined): boolean {
  const byMode = brokenLimit("danger-full-access", sandboxLimits(requirements, model));
  return !byMode && !brokenLimit(":danger-full-access", profileLimits(requirements));
}

function holdsOnlyInSandbox({ deniedPaths, deniedGlobs, networks }: Requirements): boolean {
  return deniedPaths.length > 0 || deniedGlobs.length > 0 || networks.some(rulesOutHosts);
}

function mayWriteGit({ layers, requirements, warn }: Sources): boolean {
  const limits = profileLimits(requirements).map(({ source }) => ({ allowed: [false], source }));
  return enforce(
    { value: true, place: placeOf(layers, "sandbox_workspace_write", "writable_git") },
    limits,
    warn,
  );
}

function chooseReviewer(sources: Sources, model: string | undefined): PermissionsConfig["reviewer"] {
  const { settings, layers, requirements, warn } = sources;
  const limits = reviewerLimits(requirements, model);
  const choice: Choice<PermissionsConfig["reviewer"]> = {
    value: settings.approvals_reviewer ?? "user",
    place: placeOf(layers, "approvals_reviewer"),
  };
  if (settings.features?.guardian_approval !== false) return enforce(choice, limits, warn);

  const switchedOff = describeSetting(layers, ["features", "guardian_approval"]);
  const demand = brokenLimit("user", limits);
  if (demand) {
    throw new TiroError(
      `${switchedOff} turns off the automatic reviewer, which ${demand.source} requires. Remove it.`,
    );
  }
  if (choice.value !== "user")
    warn(`${switchedOff} turns off the automatic reviewer, so approvals go to you.`);
  return "user";
}

function autoReviewConfig({ auto_review: options = {} }: Settings): AutoReviewConfig {
  return {
    model: options.model,
    policy: options.policy?.trim() || undefined,
    timeoutMs: Math.min(options.timeout_ms ?? 90_000, MAX_TIMER_MS),
    scorerModel: options.scorer_model,
    maxScoreLag: options.max_score_lag ?? 0,
  };
}

function checkExtraRoots(roots: readonly string[], sandbox: SandboxPolicy, warn: Warn): void {
  if (sandbox.type === "readOnly") {
    warn("--add-dir has no effect in the read-only sandbox. Add --sandbox workspace-write.");
    return;
  }
  for (const root of roots.filter((path) => !isFolder(path))) {
    warn(`--add-dir: there is no folder ${root}. Check the path.`);
  }
}
