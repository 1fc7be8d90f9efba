export type RuleDecision = "allow" | "prompt" | "forbidden";

export interface PrefixRule {
  /** For each leading word of a command, the words that may stand there. */
  readonly pattern: readonly (readonly string[])[];
  readonly decision: RuleDecision;
  readonly justification?: string;
  /** Set by `canonical_matching = True`. */
  readonly ignoresCase?: boolean;
  /** `FILE:LINE` */
  readonly source: string;
}

export interface NetworkRule {
  /** In lower case, with no port, brackets or final dot. */
  readonly host: string;
  readonly protocol: "http" | "https" | "socks5_tcp" | "socks5_udp";
  readonly decision: "allow" | "deny" | "prompt";
  readonly justification?: string;
  /** `FILE:LINE` */
  readonly source: string;
}

/** The only paths that count as the program `name`. Of two entries for one name, the later holds. */
export interface HostExecutable {
  readonly name: string;
  readonly paths: readonly string[];
}

export interface RuleSet {
  readonly prefixRules: readonly PrefixRule[];
  readonly networkRules: readonly NetworkRule[];
  readonly hostExecutables: readonly HostExecutable[];
}

export const NO_RULES: RuleSet = { prefixRules: [], networkRules: [], hostExecutables: [] };

export function mergeRules(...sets: readonly RuleSet[]): RuleSet {
  return {
    prefixRules: sets.flatMap((set) => set.prefixRules),
    networkRules: sets.flatMap((set) => set.networkRules),
    hostExecutables: sets.flatMap((set) => set.hostExecutables),
  };
}

export function groundsOf(rule: PrefixRule, verb: string): { reason: string; source: string } {
  const pattern = rule.pattern.map((alternatives) => alternatives.join("|")).join(" ");
  return { reason: rule.justification ?? `a rule ${verb} \`${pattern}\``, source: rule.source };
}
