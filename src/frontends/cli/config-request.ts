import type { ConfigRequest } from "../../engine/engine.ts";
import { type Arguments, UsageError } from "./arguments.ts";

const BYPASS = "dangerously-bypass-approvals-and-sandbox";

/** What the flags say about the config. */
export function configRequest(args: Arguments): ConfigRequest {
  const conflict = (["full-auto", "ask-for-approval"] as const).find(
    (flag) => args.has(BYPASS) && args.has(flag),
  );
  if (conflict) throw new UsageError(`--${BYPASS} and --${conflict} cannot be used together.`);

  const sandboxMode = args.value("sandbox") ?? (args.has("full-auto") ? "workspace-write" : undefined);
  const flags = {
    model: args.value("model"),
    sandbox_mode: args.has(BYPASS) ? "danger-full-access" : sandboxMode,
    approval_policy: args.has(BYPASS) ? "never" : args.value("ask-for-approval"),
  };
  return {
    cwd: args.value("cd") ?? ".",
    overrides: args.values("config"),
    flags: Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined)),
    profile: args.value("profile"),
    enableFeatures: args.values("enable"),
    disableFeatures: args.values("disable"),
    extraWritableRoots: args.values("add-dir"),
    oss:
      args.has("oss") || args.has("local-provider") ? { provider: args.value("local-provider") } : undefined,
    strict: args.has("strict-config"),
    ignoreUserConfig: args.has("ignore-user-config"),
  };
}
