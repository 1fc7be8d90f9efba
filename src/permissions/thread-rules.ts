import { describeError } from "../base/errors.ts";
import { shellJoin } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Destination } from "../sandbox/proxy/proxy-policy.ts";
import { mergeRules, NO_RULES, type RuleSet } from "./rules/rule-set.ts";

/** A thread's rules: those of its files and requirements, and those that the user saves as it runs. */
export class ThreadRules {
  /** The prefixes that were allowed when the thread opened. */
  readonly allowedAtStart: readonly string[];
  readonly #home: string;
  readonly #newlyAllowed: string[] = [];
  readonly #taken: string[] = [];
  #rules: RuleSet;

  /** Throws if a file is broken, naming its line. What the user saves goes to the `rules` of `home`. */
  static async load({ permissions, homes }: Config, home = homes.tiro): Promise<ThreadRules> {
    const read = async (files: readonly string[]): Promise<RuleSet> =>
      files.length === 0 ? NO_RULES : (await import("./rules/load-rules.ts")).loadRules(files);
    const unconfirmed = await read(permissions.restrictOnlyRuleFiles);
    const rules = mergeRules(
      { ...NO_RULES, prefixRules: permissions.requiredRules },
      await read(permissions.ruleFiles),
      {
        ...NO_RULES,
        prefixRules: unconfirmed.prefixRules.filter(({ decision }) => decision !== "allow"),
        networkRules: unconfirmed.networkRules.filter(({ decision }) => decision !== "allow"),
      },
    );
    return new ThreadRules(rules, home);
  }

  private constructor(rules: RuleSet, home: string) {
    this.#rules = rules;
    this.#home = home;
    const allowing = rules.prefixRules.filter(({ decision }) => decision === "allow");
    this.allowedAtStart = allowing.map(({ pattern }) => pattern.map((words) => words.join("|")).join(" "));
  }

  get current(): RuleSet {
    return this.#rules;
  }

  /** The prefixes that have been allowed since the last call. */
  takeNewlyAllowed(): string[] {
    this.#taken.push(...this.#newlyAllowed);
    return this.#newlyAllowed.splice(0);
  }

  /** All that `takeNewlyAllowed` has given. */
  get allowedSinceStart(): readonly string[] {
    return this.#taken;
  }

  async savePrefix(prefix: readonly string[], report: Reporter): Promise<void> {
    const { savePrefixRule } = await import("./rules/save-rule.ts");
    const subject = shellJoin(prefix);
    if (this.#save(() => savePrefixRule(this.#home, prefix), subject, "allow", report))
      this.#newlyAllowed.push(subject);
  }

  async saveHost(
    { host, protocol }: Destination,
    decision: "allow" | "deny",
    report: Reporter,
  ): Promise<void> {
    const { saveNetworkRule } = await import("./rules/save-rule.ts");
    const ruleProtocol = protocol === "socks5" ? "socks5_tcp" : protocol;
    this.#save(() => saveNetworkRule(this.#home, host, ruleProtocol, decision), host, decision, report);
  }

  /** The answer holds for the action at hand even if it cannot be saved. */
  #save(write: () => RuleSet, subject: string, decision: string, report: Reporter): boolean {
    try {
      const saved = write();
      this.#rules = mergeRules(this.#rules, saved);
      const source = [...saved.prefixRules, ...saved.networkRules][0]?.source;
      report.decide({
        kind: "rule",
        by: "user",
        outcome: "saved",
        subject,
        reason: `always ${decision}`,
        source,
      });
      return true;
    } catch (error) {
      report.warn(`The rule for ${subject} was not saved. ${describeError(error)}`);
      return false;
    }
  }
}
