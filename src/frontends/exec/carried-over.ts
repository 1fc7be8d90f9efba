// What a resumed or forked thread keeps from its last turn, unless the command line says otherwise.
import { TiroError } from "../../base/errors.ts";
import { BUILT_IN_PROVIDERS } from "../../config/built-in-providers.ts";
import type { Config } from "../../config/config.ts";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import type { LastTurn } from "../../protocol/requests.ts";
import type { Arguments } from "../cli/arguments.ts";
import type { FlagName } from "../cli/flags.ts";

const WIDTHS = new Map<string | undefined, number>([
  ["read-only", 0],
  ["workspace-write", 1],
]);
const LOCAL_PROVIDERS = ["local", ...BUILT_IN_PROVIDERS.filter(({ isLocal }) => isLocal).map(({ id }) => id)];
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
  const { provider, search } = config.model;
  const wasLocal = LOCAL_PROVIDERS.includes(last.provider ?? "");
  const staysLocal = LOCAL_PROVIDERS.includes(provider.id) || search !== undefined;
  if (!wasLocal || staysLocal || setsAny(args, MODEL_FLAGS, /^model(_provider)?\s*=/)) return;
  const flag = last.provider === "local" ? "--local" : `-m ${last.provider}/MODEL`;
  throw new TiroError(
    `This thread last ran on this machine. Add ${flag} to go on so, or -m MODEL to send it to ${provider.id}.`,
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
