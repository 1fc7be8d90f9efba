import type { ConfigRequest } from "../../protocol/requests.ts";
import { type Arguments, UsageError } from "./arguments.ts";

const BYPASS = "dangerously-bypass-approvals-and-sandbox";
const REVIEWED = {
  sandbox_mode: "workspace-write",
  approval_policy: "on-request",
  approvals_reviewer: "auto_review",
};
const CONFLICTS = [
  [BYPASS, "full-auto"],
  [BYPASS, "ask-for-approval"],
  [BYPASS, "approve-for-me"],
  ["sandbox", "permission-profile"],
  ["worktree", "environment"],
  ["local", "model"],
  ["local", "oss"],
  ["local", "local-provider"],
] as const;

const BUDGET_FLAGS = [
  ["max-tokens", /^[1-9]\d*$/, "a count"],
  ["max-steps", /^[1-9]\d*$/, "a count"],
  ["max-cost", /^(\d+\.?\d*|\.\d+)$/, "an amount in US dollars, such as 2.50"],
] as const;

/** What the flags say about the config. */
export function configRequest(args: Arguments): ConfigRequest {
  const conflict = CONFLICTS.find((pair) => pair.every((flag) => args.has(flag)));
  if (conflict) throw new UsageError(`--${conflict.join(" and --")} cannot be used together.`);

  const flags = {
    ...(args.has("full-auto") && { sandbox_mode: "workspace-write" }),
    ...(args.has("approve-for-me") && REVIEWED),
    ...(args.has("dangerously-bypass-hook-trust") && { hooks: { bypass_trust: true } }),
    ...(args.has("search") && { web_search: "live" }),
    ...(args.has("model") && { model: args.value("model") }),
    ...(args.has("sandbox") && { sandbox_mode: args.value("sandbox") }),
    ...(args.has("ask-for-approval") && { approval_policy: args.value("ask-for-approval") }),
    ...(args.has(BYPASS) && { sandbox_mode: "danger-full-access", approval_policy: "never" }),
    ...budgetFlags(args),
  };
  return {
    cwd: args.value("cd") ?? ".",
    overrides: args.values("config"),
    flags,
    permissionProfile: args.value("permission-profile"),
    ignoreRules: args.has("ignore-rules"),
    profile: args.value("profile"),
    enableFeatures: args.values("enable"),
    disableFeatures: args.values("disable"),
    extraWritableRoots: args.values("add-dir"),
    environments: args.values("environment"),
    oss:
      args.has("oss") || args.has("local-provider") ? { provider: args.value("local-provider") } : undefined,
    local: args.has("local"),
    strict: args.has("strict-config"),
    ignoreUserConfig: args.has("ignore-user-config"),
  };
}

function budgetFlags(args: Arguments): object {
  const limits = BUDGET_FLAGS.flatMap(([flag, pattern, kind]) => {
    const given = args.value(flag);
    if (given === undefined) return [];
    if (!pattern.test(given)) throw new UsageError(`--${flag} takes ${kind}; "${given}" is not one.`);
    return [[flag.replace("-", "_"), Number(given)]];
  });
  return limits.length > 0 ? { budget: Object.fromEntries(limits) } : {};
}

/** The same for a command about one provider: that of `--provider`, else `fallback`, else the config's. */
export function providerRequest(args: Arguments, fallback: string | undefined): ConfigRequest {
  return { ...configRequest(args), provider: args.value("provider") ?? fallback };
}
