// The three functions that a rules file calls.
import { basename, isAbsolute, resolve } from "node:path";
import type { Budget } from "../starlark/budget.ts";
import { fail } from "../starlark/errors.ts";
import { type Arguments, native } from "../starlark/native.ts";
import { asString, type Call, type Callable, isList, type Value, wrongType } from "../starlark/values.ts";
import type { Example } from "./examples.ts";
import { ruleHost } from "./network-host.ts";
import type { HostExecutable, NetworkRule, PrefixRule, RuleDecision } from "./rule-set.ts";

/** What a rule costs in steps, which bounds how many a file can make. */
const RULE_COST = 50;

const DECISIONS: readonly RuleDecision[] = ["allow", "prompt", "forbidden"];
const NETWORK_DECISIONS: readonly NetworkRule["decision"][] = ["allow", "deny", "prompt"];
const PROTOCOLS: readonly NetworkRule["protocol"][] = ["http", "https", "socks5_tcp", "socks5_udp"];

export interface Declarations {
  readonly prefixRules: PrefixRule[];
  readonly networkRules: NetworkRule[];
  readonly hostExecutables: HostExecutable[];
  readonly examples: Example[];
}

/** Each call adds to `declared`. `sourceAt` turns an offset in the file into `FILE:LINE`. */
export function ruleFunctions(declared: Declarations, sourceAt: (at: number) => string): Callable[] {
  const declaring = (
    name: string,
    signature: string,
    declare: (args: Arguments, call: Call) => void,
  ): Callable =>
    native(name, signature, (args, call) => {
      call.budget.spend(RULE_COST);
      declare(args, call);
      return null;
    });
  return [
    declaring(
      "prefix_rule",
      "pattern decision? match? not_match? justification? canonical_matching?",
      (args, call) => {
        const rule = prefixRule(args, sourceAt(call.at), call.budget);
        declared.prefixRules.push(rule);
        for (const example of examplesOf(rule, args, call)) declared.examples.push(example);
      },
    ),
    declaring("network_rule", "host protocol decision justification?", (args, call) => {
      declared.networkRules.push(networkRule(args, sourceAt(call.at), call.budget));
    }),
    declaring("host_executable", "name paths", (args, call) => {
      declared.hostExecutables.push(hostExecutable(args, call.budget));
    }),
  ];
}

function prefixRule(args: Arguments, source: string, budget: Budget): PrefixRule {
  const [patternValue, decision = "allow", , , justification, ignoresCase = false] = args;
  const pattern = listOf(patternValue, "`pattern`").map((element) => {
    const choices = wordOrWords(element, "an element of `pattern`", budget);
    return typeof choices === "string" ? [choices] : choices;
  });
  if (pattern.length === 0) fail("`pattern` needs at least one word");
  if (typeof ignoresCase !== "boolean") wrongType("`canonical_matching`", "True or False", ignoresCase);
  return {
    pattern,
    decision: oneOf(DECISIONS, decision, "`decision`"),
    ...justificationOf(justification, budget),
    ...(ignoresCase && { ignoresCase }),
    source,
  };
}

function examplesOf(rule: PrefixRule, [, , match, notMatch]: Arguments, { at, budget }: Call): Example[] {
  const patternSize = rule.pattern.flat().length;
  const examples = (value: Value | undefined, what: string, shouldMatch: boolean): Example[] =>
    (value === undefined ? [] : listOf(value, what)).map((example) => {
      budget.spend(RULE_COST + patternSize);
      return { rule, command: wordOrWords(example, `an example in ${what}`, budget), shouldMatch, at };
    });
  return [...examples(match, "`match`", true), ...examples(notMatch, "`not_match`", false)];
}

function networkRule(
  [hostValue, protocol, decision, justification]: Arguments,
  source: string,
  budget: Budget,
): NetworkRule {
  const host = ruleHost(text(hostValue, "`host`", budget));
  if (host === undefined) fail("`host` must be one host name or address, with no scheme, path or wildcard");
  const isConnect = protocol === "https_connect" || protocol === "http-connect";
  return {
    host,
    protocol: isConnect ? "https" : oneOf(PROTOCOLS, protocol, "`protocol`"),
    decision: decision === "forbidden" ? "deny" : oneOf(NETWORK_DECISIONS, decision, "`decision`"),
    ...justificationOf(justification, budget),
    source,
  };
}

function hostExecutable([nameValue, pathsValue]: Arguments, budget: Budget): HostExecutable {
  const name = text(nameValue, "`name`", budget);
  if (/^\.{0,2}$/.test(name) || basename(name) !== name)
    fail("`name` must be a program's name, with no folder");
  const paths = listOf(pathsValue, "`paths`").map((value) => {
    const path = text(value, "each path", budget);
    if (!isAbsolute(path)) fail(`the path ${JSON.stringify(path)} must be absolute`);
    if (basename(resolve(path)) !== name)
      fail(`the path ${JSON.stringify(path)} must end in ${JSON.stringify(name)}`);
    return resolve(path);
  });
  return { name, paths };
}

function justificationOf(value: Value | undefined, budget: Budget): { justification?: string } {
  if (value === undefined) return {};
  const justification = text(value, "`justification`", budget);
  return justification.trim() === "" ? fail("`justification` cannot be empty") : { justification };
}

function text(value: Value | undefined, what: string, budget: Budget): string {
  const string = asString(value, what);
  budget.spend(string.length + 1);
  return string;
}

function listOf(value: Value | undefined, what: string): readonly Value[] {
  return isList(value) ? value.items : wrongType(what, "a list", value);
}

function wordOrWords(value: Value, what: string, budget: Budget): string | string[] {
  if (typeof value === "string") return text(value, what, budget);
  if (!isList(value)) wrongType(what, "a string or a list of strings", value);
  if (value.items.length === 0) fail(`${what} cannot be an empty list`);
  return value.items.map((item) => text(item, `each word of ${what}`, budget));
}

function oneOf<T extends string>(choices: readonly T[], value: Value | undefined, what: string): T {
  const written = JSON.stringify(asString(value, what));
  const listed = choices.map((choice) => `"${choice}"`).join(", ");
  return (
    choices.find((choice) => choice === value) ?? fail(`${what} must be one of ${listed}, not ${written}`)
  );
}
