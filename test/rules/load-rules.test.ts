import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TiroError } from "../../src/base/errors.ts";
import { loadRules } from "../../src/permissions/rules/load-rules.ts";
import { NO_RULES } from "../../src/permissions/rules/rule-set.ts";
import { rulesFile, rulesFrom, scratchFolder } from "./support.ts";

const TEAM = readFileSync(new URL("team.rules", import.meta.url), "utf8");

test.each([
  ["plain UTF-8", TEAM],
  ["a byte-order mark and CRLF", `\ufeff${TEAM.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${TEAM}`, "utf16le")],
  ["no final newline", TEAM.trimEnd()],
])("a team's file loads from %s, each rule with the line of its call", async (_, content) => {
  const file = rulesFile(content);
  const source = `${file}:7`;
  expect(await loadRules([file])).toEqual({
    prefixRules: [
      { pattern: [["git"], ["status", "diff", "log"]], decision: "allow", source },
      { pattern: [["cargo"], ["test", "check"]], decision: "allow", source },
      { pattern: [["npm"], ["test"]], decision: "allow", source },
      {
        pattern: [["npm"], ["publish"]],
        decision: "forbidden",
        justification: 'use "the release job"',
        source,
      },
      {
        pattern: [["terraform"], ["destroy"]],
        decision: "forbidden",
        justification: "never terraform destroy",
        source,
      },
      {
        pattern: [["git"], ["push"]],
        decision: "prompt",
        justification: "push reaches the café",
        source: `${file}:23`,
      },
    ],
    networkRules: [
      { host: "registry.example.test", protocol: "https", decision: "allow", source: `${file}:29` },
    ],
    hostExecutables: [{ name: "git", paths: ["/usr/bin/git", "/opt/git/bin/git"] }],
  });
});

test("files add up in order and share no variables", async () => {
  const first = rulesFile('x = "a"\nprefix_rule([x])');
  const { prefixRules } = await loadRules([first, rulesFile(""), rulesFile('prefix_rule(["b"])')]);
  expect(prefixRules.map((rule) => rule.pattern)).toEqual([[["a"]], [["b"]]]);
  await expect(loadRules([first, rulesFile("prefix_rule([x])")])).rejects.toThrow("`x` is not defined");
  expect(await loadRules([])).toEqual(NO_RULES);
});

test("a file that cannot be read is named", async () => {
  const folder = scratchFolder();
  for (const file of [join(folder, "missing.rules"), folder]) {
    await expect(loadRules([file])).rejects.toThrow(`Cannot read the rules file ${file}: `);
  }
});

test.each([
  [
    'network_rule("[::1]:80", "http-connect", "forbidden")',
    { host: "::1", protocol: "https", decision: "deny" },
  ],
  [
    'network_rule("::1", "socks5_tcp", "prompt", "why")',
    { host: "::1", decision: "prompt", justification: "why" },
  ],
])("%s is normalised", (text, rule) => {
  expect(rulesFrom(text).networkRules).toMatchObject([rule]);
});

test.each([
  ['\nprefix_rule(["a"]\n', "2:12: this bracket is never closed"],
  ['prefix_rule(["a" "b"])', "1:18: expected `,` or `]` but found a string"],
  ['prefix_rule(["a])', "1:14: this string is never closed"],
  ["prefix_rule([“a”])", "1:14: unexpected character “ (U+201C); use straight quotes"],
  ["if True:\n\tpass", "2:1: tabs are not allowed"],
  ["def unused():\n  prefix_rul([])", "2:3: `prefix_rul` is not defined"],
  [
    'def f(d):\n  prefix_rule(["a"], d)\nf("deny")',
    '2:3: `decision` must be one of "allow", "prompt", "forbidden", not "deny"',
  ],
  ['prefix_rule(["a"], reason="x")', "1:1: prefix_rule() has no parameter `reason`"],
  ['prefix_rule("git push")', "1:1: `pattern` must be a list, not string"],
  ['\nprefix_rule(["a"], match=["b c"])', '2:1: the example "b c" is under `match` but does not match'],
  ['prefix_rule(["a"], not_match=["a c"])', '1:1: the example "a c" is under `not_match` but matches'],
  ['network_rule("*.a.test", "https", "allow")', "1:1: `host` must be one host"],
  ['x = "".constructor', "1:5: a value of type string has no `constructor`"],
  ['fail("a\\x1b[2J")', "1:1: a [2J"],
])("%j is refused at %s", (text, message) => {
  expect(() => rulesFrom(text)).toThrow(`test.rules:${message}`);
});

const doubled = (start, step) => `x = ${start}\nfor i in range(200):\n  x = ${step}\n`;

test.each([
  ["loops", "for a in range(99999):\n  for b in range(99999):\n    pass", /steps/],
  ["rules", 'for a in range(99999):\n  prefix_rule(["a"])', /steps/],
  ["recursion", "def f():\n  return [f() for _ in [1]]\nf()", /too deeply/],
  ["recursion through a key", "def f(x):\n  return sorted([1], key=f)\nf(1)", /too deeply/],
  ["ranges", "range(1000000000000)", /longer/],
  ["repeats", '"ab" * 1000000000000', /longer/],
  ["strings", doubled('"a"', "x + x"), /longer/],
  ["replacements", doubled('"aa"', 'x.replace("a", x)'), /longer/],
  ["formats", doubled('"{0}{0}"', "x.format(x)"), /longer|steps/],
  ["lists", "x = [1]\nfor i in range(200):\n  x += x", /steps/],
  ["numbers", doubled("3", "x * x"), /too large/],
  ["shared values in text", `${doubled("[]", "[x, x]")}str(x)`, /longer/],
  ["shared values in keys", `${doubled("()", "(x, x)")}{x: 1}`, /steps/],
  ["a list within itself", "x = []\nx.append(x)\nx < x", /too deeply/],
  ["brackets", "[".repeat(50_000), /too deeply/],
  ["f-strings", 'f"{'.repeat(50_000), /too deeply/],
  ["signs", `${"-".repeat(50_000)}1`, /too deeply/],
  ["sums", `${"1+".repeat(50_000)}1`, /too deeply/],
  ["lambdas", `${"lambda: ".repeat(50_000)}1`, /too deeply/],
  ["calls", `len${"()".repeat(50_000)}`, /too deeply/],
])("runaway %s meet a limit", (_, text, message) => {
  expect(() => rulesFrom(text)).toThrow(new RegExp(`^test.rules:\\d+:\\d+: .*(${message.source})`));
});

test("a damaged file loads or names a place in it, and nothing else", () => {
  const tokens = TEAM.match(/\w+|\s+|./gsu);
  const insert = fc.constantFrom(
    "",
    "\0",
    "\\",
    "-1",
    "1e999",
    "None",
    "**",
    "%",
    "[::0]",
    "__proto__",
    "range(9)",
    ...tokens,
  );
  const edits = fc.array(fc.tuple(fc.nat(tokens.length - 1), insert), { minLength: 1, maxLength: 3 });
  let loaded = 0;
  fc.assert(
    fc.property(edits, (chosen) => {
      const damaged = chosen.reduce((all, [index, text]) => all.with(index, text), tokens);
      try {
        rulesFrom(damaged.join(""));
        loaded++;
      } catch (error) {
        expect(error).toBeInstanceOf(TiroError);
        expect(error.message).toMatch(/^test\.rules:\d+:\d+: /);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(loaded).toBeGreaterThan(0);
});

test("no built-in, method or operator crashes on any arguments", () => {
  const value = fc.constantFrom(
    "None",
    "True",
    "0",
    "-1",
    "99",
    "1<<900",
    "1.5",
    "1e999",
    '""',
    '"a %s {}"',
    "[]",
    '["a", 1]',
    "(1, 2)",
    '{"a": None}',
    "len",
    "range(3)",
  );
  const args = fc.array(value, { maxLength: 3 }).map((values) => values.join(", "));
  const builtin = fc.constantFrom(
    ..."abs all any bool chr dict dir enumerate float getattr hasattr hash int len list max min ord range repr reversed sorted str tuple type zip prefix_rule network_rule host_executable".split(
      " ",
    ),
  );
  const operator = fc.constantFrom(..."+ - * / // % & | ^ << >> < == in".split(" "));
  const text = fc.oneof(
    fc.tuple(builtin, args).map(([name, list]) => `${name}(${list})`),
    fc
      .tuple(fc.constantFrom('"a b"', "[1]", "{1: 2}"), fc.nat(40), args)
      .map(([owner, index, list]) => `x = ${owner}\ngetattr(x, dir(x)[${index} % len(dir(x))])(${list})`),
    fc.tuple(value, operator, value).map(([left, mark, right]) => `str((${left}) ${mark} (${right}))`),
    fc
      .tuple(value, fc.array(value, { minLength: 1, maxLength: 3 }))
      .map(([owner, bounds]) => `(${owner})[${bounds.join(":")}]`),
  );
  fc.assert(
    fc.property(text, (program) => {
      try {
        rulesFrom(program);
      } catch (error) {
        expect(error).toBeInstanceOf(TiroError);
      }
    }),
    { seed: 2, numRuns: 3000 },
  );
});
