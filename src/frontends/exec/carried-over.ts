// What a resumed or forked thread keeps from its last turn, unless the command line says otherwise.
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import type { LastTurn } from "../../protocol/requests.ts";
import type { Arguments } from "../cli/arguments.ts";
import type { FlagName } from "../cli/flags.ts";

const WIDTHS = new Map<string | undefined, number>([
  ["read-only", 0],
  ["workspace-write", 1],
]);
const MODEL_FLAGS: readonly FlagName[] = ["local", "model", "oss", "local-provider", "profile"];
const SANDBOX_FLAGS: readonly FlagName[] = [
  "sandbox",
  "permission-profile",
  "profile",
  "full-auto",
  "approve-for-me",
  "dangerously-bypass-approvals-and-sandbox",
  "trust",
];

/** The sandbox mode of a stored thread's last turn, if going on would widen it without the command line saying so. */
export function keptSandboxMode(last: LastTurn, args: Arguments, config: Config): string | undefined {
  if (setsAny(args, SANDBOX_FLAGS, /^(sandbox_mode|default_permissions)\s*=/)) return undefined;
  const isNarrower = widthOf(last.sandboxMode) < widthOf(SANDBOX_MODES[config.sandboxPolicy.type]);
  return isNarrower ? last.sandboxMode : undefined;
}

/** A forgotten flag must not send a provider what has never left this machine. */
export function checkStaysLocal(last: LastTurn, args: Arguments, config: Config): void {
  // A provider of the user's own may have the same id.
  const leavesEmbedded = last.provider === "local" && config.model.provider.id !== "local";
  if (!leavesEmbedded || setsAny(args, MODEL_FLAGS, /^model(_provider)?\s*=/)) return;
  throw new TiroError(
    "This thread last ran on this machine. Add --local to go on so, or -m MODEL to send it to a provider.",
  );
}

function setsAny(args: Arguments, flags: readonly FlagName[], override: RegExp): boolean {
  return (
    flags.some((flag) => args.has(flag)) ||
    args.values("config").some((setting) => override.test(setting.trim()))
  );
}

function widthOf(mode: string | undefined): number {
  return WIDTHS.get(mode) ?? Number.POSITIVE_INFINITY;
}
