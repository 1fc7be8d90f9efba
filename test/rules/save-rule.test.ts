import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import fc from "fast-check";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { loadRules } from "../../src/permissions/rules/load-rules.ts";
import { mergeRules } from "../../src/permissions/rules/rule-set.ts";
import { saveNetworkRule, savePrefixRule } from "../../src/permissions/rules/save-rule.ts";
import { scratchFolder } from "./support.ts";

function scratchHome(content?) {
  const home = scratchFolder();
  const file = join(home, "rules", "default.rules");
  if (content !== undefined) {
    mkdirSync(join(home, "rules"));
    writeFileSync(file, content);
  }
  return { home, file };
}

test("rules are saved once each, privately, and load as they were returned", async () => {
  const { home, file } = scratchHome();
  const prefix = savePrefixRule(home, ["cargo", "test"]);
  const network = saveNetworkRule(home, "Example.TEST.:443", "https", "deny");
  expect(savePrefixRule(home, ["cargo", "test"])).toEqual(prefix);
  expect(readFileSync(file, "utf8")).toBe(
    'prefix_rule(pattern=["cargo", "test"], decision="allow")\n' +
      'network_rule(host="example.test", protocol="https", decision="deny")\n',
  );
  expect(await loadRules([file])).toEqual(mergeRules(prefix, network));
  expect([join(home, "rules"), file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("any words come back as they were saved", async () => {
  const { home, file } = scratchHome();
  const unit = fc.oneof(
    fc.constantFrom(..."\"'\\\n\r\t\0{}#u0", "\ud800", "\u2028", "\ufeff"),
    fc.string({ unit: "binary", maxLength: 1 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.string({ unit }), { minLength: 1, maxLength: 4 }), async (words) => {
      const [saved] = savePrefixRule(home, words).prefixRules;
      const loaded = (await loadRules([file])).prefixRules.find((rule) => rule.source === saved.source);
      expect(loaded?.pattern).toEqual(words.map((word) => [word]));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each([
  ["no final newline", 'prefix_rule(["a"])\n# note'],
  ["CRLF", 'prefix_rule(["a"])\r\n# note\r\n'],
  ["UTF-16", Buffer.from('\ufeffprefix_rule(["a"])\r\n# note', "utf16le")],
])("a file with %s stays valid", async (_, content) => {
  const { home, file } = scratchHome(content);
  const [saved] = savePrefixRule(home, ["é"]).prefixRules;
  expect(saved.source).toBe(`${file}:3`);
  expect((await loadRules([file])).prefixRules).toMatchObject([{ pattern: [["a"]] }, saved]);
});

test("processes that save at once lose nothing and repeat nothing", async () => {
  const { home, file } = scratchHome("# no newline");
  const bundle = join(scratchFolder(), "save-rule.cjs");
  const input = fileURLToPath(new URL("../../src/permissions/rules/save-rule.ts", import.meta.url));
  await build({ input, platform: "node", output: { file: bundle, format: "cjs" } });
  const script = `const [, bundle, home, name] = process.argv;
    for (let i = 0; i < 50; i++) for (const word of [name, "shared"]) require(bundle).savePrefixRule(home, [word, String(i)]);`;
  await Promise.all(
    ["a", "b", "c", "d"].map((name) =>
      promisify(execFile)(process.execPath, ["-e", script, bundle, home, name]),
    ),
  );

  const patterns = (await loadRules([file])).prefixRules.map((rule) => rule.pattern.join(" "));
  expect([patterns.length, new Set(patterns).size]).toEqual([250, 250]);
});

test("a lock that a dead process left is taken over", () => {
  const { home, file } = scratchHome("");
  writeFileSync(`${file}.lock`, "");
  utimesSync(`${file}.lock`, 1, 1);
  expect(savePrefixRule(home, ["ls"]).prefixRules[0].source).toBe(`${file}:1`);
  expect(readdirSync(join(home, "rules"))).toEqual(["default.rules"]);
});

test("what would break the file is refused before anything is written", () => {
  const { home } = scratchHome();
  expect(() => savePrefixRule(home, [])).toThrow(/no words/);
  expect(() => saveNetworkRule(home, "*.example.test", "https", "allow")).toThrow(/one host/);
  expect(readdirSync(home)).toEqual([]);
});

test("a home that cannot be written is named", () => {
  const { home, file } = scratchHome();
  writeFileSync(join(home, "rules"), "");
  expect(() => savePrefixRule(home, ["ls"])).toThrow(`Cannot write ${file}`);
});

test("a rule that would make the file too large to load is not saved", async () => {
  const content = `#${" ".repeat(4 * 2 ** 20 - 10)}\n`;
  const { home, file } = scratchHome(content);
  expect(() => savePrefixRule(home, ["ls"])).toThrow(
    `Cannot add a rule to ${file}: it would be larger than 4 MiB`,
  );
  expect(statSync(file).size).toBe(content.length);
});
