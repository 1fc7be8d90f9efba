// The lists that a command's proxy goes by: those of the settings, with the hosts of the rule files.
import type { Config, HostPattern, ManagedNetwork } from "../config/config.ts";
import type { HostLists, ProxyPolicy } from "../sandbox/proxy/proxy-policy.ts";
import type { RuleSet } from "./rules/rule-set.ts";
import { ThreadRules } from "./thread-rules.ts";

export function withHostRules(lists: ManagedNetwork, { networkRules }: RuleSet): HostLists {
  const fromRules = (decision: string): HostPattern[] =>
    networkRules
      .filter((rule) => rule.decision === decision)
      .map(({ host, source }) => ({ pattern: host, source }));
  return {
    ...lists,
    allowed: lists.mayAsk ? [...lists.allowed, ...fromRules("allow")] : lists.allowed,
    denied: [...lists.denied, ...fromRules("deny")],
    prompted: fromRules("prompt"),
  };
}

/** For a command outside any thread, where nobody can be asked. Undefined if the settings ask for no proxy. */
export async function unattendedProxy(config: Config): Promise<ProxyPolicy | undefined> {
  const { network } = config.permissions;
  if (!network) return undefined;
  const lists = withHostRules(network, (await ThreadRules.load(config)).current);
  return {
    network: () => lists,
    askAbout: async () => ({ isAllowed: false, reason: "it needs approval, and nobody is there to ask" }),
    // There is no thread to record it in. The command reads the reason in the proxy's answer.
    onRuling() {},
  };
}
