import type { Config } from "../../config/config.ts";
import type { Engine } from "../../engine/engine.ts";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import type { ThreadRequest } from "../../protocol/requests.ts";
import type { Arguments } from "../cli/arguments.ts";
import type { FlagName } from "../cli/flags.ts";

const WIDTHS = new Map<string | undefined, number>([
  ["read-only", 0],
  ["workspace-write", 1],
]);
const CHOOSING_FLAGS: readonly FlagName[] = [
  "sandbox",
  "permission-profile",
  "profile",
  "full-auto",
  "approve-for-me",
  "dangerously-bypass-approvals-and-sandbox",
  "trust",
];

/** The sandbox mode of a stored thread's last turn, if going on would widen it without the command line saying so. */
export function keptSandboxMode(
  args: Arguments,
  start: ThreadRequest["start"],
  config: Config,
  engine: Engine,
): string | undefined {
  const isOverridden = args
    .values("config")
    .some((setting) => /^\s*(sandbox_mode|default_permissions)\s*=/.test(setting));
  if (start.type === "new" || isOverridden || CHOOSING_FLAGS.some((flag) => args.has(flag))) return undefined;

  const last = engine.lastSandboxMode(config, start.query);
  return widthOf(last) < widthOf(SANDBOX_MODES[config.sandboxPolicy.type]) ? last : undefined;
}

function widthOf(mode: string | undefined): number {
  return WIDTHS.get(mode) ?? Number.POSITIVE_INFINITY;
}
