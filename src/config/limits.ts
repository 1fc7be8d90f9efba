// Which values requirements allow for a setting. Nothing here reads a file or keeps state, so a change
// in the middle of a thread can be checked in the same way as the settings at its start.
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../base/errors.ts";
import type { ApprovalPolicy, SANDBOX_MODES } from "../protocol/policies.ts";
import type { PermissionsConfig } from "./config.ts";
import { describeKey, type Layer, originOf, type Warn } from "./layer.ts";
import type { Requirements } from "./requirements.ts";
import type { KeyPath } from "./toml.ts";

export interface Limit<Value> {
  /** The first is the one to fall back on. */
  readonly allowed: readonly Value[];
  /** The file, line and key that set the limit. */
  readonly source: string;
}

export interface Choice<Value> {
  readonly value: Value;
  /** Says who chose it. A default has no place, and gives way without a warning. */
  readonly place: (() => string) | undefined;
}

export type SandboxMode = (typeof SANDBOX_MODES)[keyof typeof SANDBOX_MODES];
type Reviewer = PermissionsConfig["reviewer"];

const REQUIRED_REVIEW = ["auto_review", "required_on_models"];

export function placeOf(layers: readonly Layer[], ...path: KeyPath): Choice<unknown>["place"] {
  const origin = originOf(layers, path);
  return origin && (() => describeKey(origin, path));
}

/** The chosen value if every limit allows it, and otherwise one that they all do. */
export function enforce<Value>(choice: Choice<Value>, limits: readonly Limit<Value>[], warn: Warn): Value {
  const broken = brokenLimit(choice.value, limits);
  if (broken === undefined) return choice.value;

  const fallback = broken.allowed.find((value) => brokenLimit(value, limits) === undefined);
  if (fallback === undefined) {
    const sources = limits.map(({ source }) => source).join(" and ");
    throw new TiroError(`No value is left by ${sources}. Ask whoever manages this machine to allow one.`);
  }
  if (choice.place) {
    const [wanted, used] = [choice.value, fallback].map((value) => JSON.stringify(value));
    warn(`${choice.place()} asks for ${wanted}, which ${broken.source} rules out. Using ${used} instead.`);
  }
  return fallback;
}

export function brokenLimit<Value>(value: Value, limits: readonly Limit<Value>[]): Limit<Value> | undefined {
  return limits.find(({ allowed }) => !allowed.some((other) => isDeepStrictEqual(other, value)));
}

function limit<Value>(layer: Layer, path: KeyPath, allowed: readonly Value[] | undefined): Limit<Value>[] {
  return allowed === undefined ? [] : [{ allowed, source: describeKey(layer, path) }];
}

export function approvalLimits(requirements: readonly Requirements[]): Limit<ApprovalPolicy>[] {
  return requirements.flatMap(({ layer, values }) =>
    limit<ApprovalPolicy>(layer, ["allowed_approval_policies"], values.allowed_approval_policies),
  );
}

export function providerLimits(requirements: readonly Requirements[]): Limit<string>[] {
  return requirements.flatMap(({ layer, values }) => [
    ...limit(layer, ["model_provider"], values.model_provider ? [values.model_provider] : undefined),
    ...limit(layer, ["allowed_model_providers"], values.allowed_model_providers),
  ]);
}

/** Whether a list of models covers one. The default model's name is not known here, so any list may. */
export function listsModel(listed: readonly string[] | undefined, model: string | undefined): boolean {
  return (listed ?? []).some((name) => model === undefined || name === model || model.endsWith(`/${name}`));
}

export function reviewerLimits(
  requirements: readonly Requirements[],
  model: string | undefined,
): Limit<Reviewer>[] {
  return requirements.flatMap(({ layer, values }) => {
    const needsReview = listsModel(values.auto_review?.required_on_models, model);
    return [
      ...limit<Reviewer>(layer, ["allowed_approvals_reviewers"], values.allowed_approvals_reviewers),
      ...limit<Reviewer>(layer, REQUIRED_REVIEW, needsReview ? ["auto_review"] : undefined),
    ];
  });
}

/** Besides the list of modes: hidden files, the proxy and the reviewer all need a sandbox to hold. */
export function sandboxLimits(
  requirements: readonly Requirements[],
  model: string | undefined,
): Limit<SandboxMode>[] {
  return requirements.flatMap(({ layer, values, modesKey, deniedPaths, deniedGlobs, networks }) => {
    const modes = values.allowed_sandbox_modes;
    const hidesFiles = deniedPaths.length + deniedGlobs.length > 0;
    const needsReview = listsModel(values.auto_review?.required_on_models, model);
    const sandboxed: SandboxMode[] = ["workspace-write", "read-only"];
    return [
      ...limit<SandboxMode>(layer, [modesKey], modes && ["read-only", ...modes]),
      ...limit(
        layer,
        ["permissions", "filesystem", "deny_read"],
        hidesFiles ? sandboxed.toReversed() : undefined,
      ),
      ...limit(layer, REQUIRED_REVIEW, needsReview ? sandboxed : undefined),
      ...networks.flatMap(({ path }) => limit(layer, path, sandboxed)),
    ];
  });
}

export function profileLimits(requirements: readonly Requirements[]): Limit<string>[] {
  return requirements.flatMap(({ layer, values }) => {
    const { allowed_permission_profiles: switches, default_permissions: preferred } = values;
    if (switches === undefined) return [];
    const names = Object.keys(switches).filter((name) => switches[name]);
    if (preferred !== undefined && !names.includes(preferred)) {
      throw new TiroError(
        `${describeKey(layer, ["default_permissions"])} must name a profile that allowed_permission_profiles allows.`,
      );
    }
    const first = names.filter((name) => name === (preferred ?? ":read-only"));
    return limit(layer, ["allowed_permission_profiles"], [...first, ...names]);
  });
}
