// `[[remote_sandbox_config]]` in requirements.toml: other sandbox modes for machines of certain names.
import { hostname } from "node:os";
import * as v from "valibot";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import { describeKey, type Layer, type Warn } from "./layer.ts";
import { matcher } from "./wildcards.ts";

export const HOST_MODES_KEY = "remote_sandbox_config";

type SandboxMode = (typeof SANDBOX_MODES)[keyof typeof SANDBOX_MODES];

/** The modes of the first entry that names this machine. It warns where it cannot tell which that is. */
export function modesOfHost(layer: Layer, warn: Warn): SandboxMode[] | undefined {
  if (!(HOST_MODES_KEY in layer.table)) return undefined;
  const Entry = v.object({
    hostname_patterns: v.array(v.string()),
    allowed_sandbox_modes: v.array(v.picklist(Object.values(SANDBOX_MODES))),
  });
  const entries = layer.table[HOST_MODES_KEY];
  const notEnforced = (why: string): undefined =>
    void warn(
      `${describeKey(layer, [HOST_MODES_KEY])} is not enforced: ${why}. Tell whoever manages this machine.`,
    );
  if (!v.is(v.array(Entry), entries))
    return notEnforced("each entry needs the lists hostname_patterns and allowed_sandbox_modes");

  const host = hostname();
  const own = entries.find(({ hostname_patterns }) => matcher(hostname_patterns)(host));
  const namesDomains = entries.some(({ hostname_patterns }) => hostname_patterns.join().includes("."));
  if (own || host.includes(".") || !namesDomains) return own?.allowed_sandbox_modes;
  return notEnforced(`it names domains, and this machine calls itself only ${host}`);
}
