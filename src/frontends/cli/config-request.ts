import type { ConfigRequest } from "../../protocol/requests.ts";
import { type Arguments, UsageError } from "./arguments.ts";
import { countFlag } from "./count-flag.ts";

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
  ["worktree", "uncommitted"],
  ["local", "model"],
  ["local", "oss"],
  ["local", "local-provider"],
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
  const limits = Object.entries({
    max_tokens: countFlag(args, "max-tokens"),
    max_steps: countFlag(args, "max-steps"),
    max_cost: maxCost(args),
  }).filter(([, limit]) => limit !== undefined);
  return limits.length > 0 ? { budget: Object.fromEntries(limits) } : {};
}

function maxCost(args: Arguments): number | undefined {
  const given = args.value("max-cost");
  if (given === undefined) return undefined;
  if (/^(\d+\.?\d*|\.\d+)$/.test(given)) return Number(given);
  throw new UsageError(`--max-cost takes an amount in US dollars, such as 2.50; "${given}" is not one.`);
}

/** The same for a command about one provider: that of `--provider`, else `fallback`, else the config's. */
export function providerRequest(args: Arguments, fallback: string | undefined): ConfigRequest {
  return { ...configRequest(args), provider: args.value("provider") ?? fallback };
}
