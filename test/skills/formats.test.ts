import fc from "fast-check";
import { dump } from "js-yaml";
import { expect } from "vitest";
import { oneLine, parseFields, readPlainFields, splitFrontMatter } from "../../src/config/front-matter.ts";
import { catalogBudget, renderCatalog } from "../../src/features/skills/catalog.ts";
import { resolveMentions } from "../../src/features/skills/mentions.ts";
import { engineOf } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";

const SEEDED = { seed: 9, numRuns: 300 };
const PLAIN = "---\nname: ship\ndescription: Ship it\n---\nBody\n";

test.for([
  ["CRLF and a BOM", `\ufeff${PLAIN.replaceAll("\n", "\r\n")}`, "Ship it"],
  ["UTF-16", Buffer.from(`\ufeff${PLAIN}`, "utf16le"), "Ship it"],
  ["an unquoted colon", "---\ndescription: Use when: asked\n---\n", "Use when: asked"],
  ["a hash in the text", "---\ndescription: Fix bug #12 # a comment\n---\n", "Fix bug #12"],
  ["a block", "\n--- \ndescription: >-\n  One\n\n  two: # x\nlicense: MIT\n---", "One two: # x"],
  ["a quote that is not YAML", '---\ndescription: "Ship" it\n---\n', '"Ship" it'],
  ["escapes", '---\ndescription: "Caf\\u00e9\\nbar"\n---\n', "Café bar"],
  ["flow style", "---\n{description: Ship it}\n---\n", "Ship it"],
  ["a nested name", "---\nmetadata:\n  name: other\ndescription: Ship it\n---\n", "Ship it"],
  ["a long header", `---\nnotes: ${"x".repeat(5000)}\ndescription: Ship it\n---\n`, "Ship it"],
])("front matter with %s loads", async ([, text, description], { w }) => {
  w.write(".agents/skills/ship/SKILL.md", text);
  const listed = await engineOf(w).request("listSkills", { config: { cwd: w.cwd } });
  expect(listed).toMatchObject({ skills: [{ name: "ship", description }], problems: [] });
});

test("whatever a YAML writer writes is read back", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab :#'\"\\\n->|é[{&*"), maxLength: 120, size: "max" });
  await fc.assert(
    fc.asyncProperty(text, text, async (name, description) => {
      const written = dump({ name, other: { description: "no" }, description });
      const { header } = splitFrontMatter(`---\n${written}---\n`);
      const fields = readPlainFields(header) ?? (await parseFields(header));
      expect(fields).toEqual({ name: oneLine(name), description: oneLine(description) });
    }),
    SEEDED,
  );
});

const listed = (description, index) => ({
  name: `s${index}`,
  description,
  path: `/r/s${index}/SKILL.md`,
  root: { path: "/r" },
});

test("the catalog keeps its budget, and drops no skill while a description is left", () => {
  const descriptions = fc.array(
    fc.string({ unit: fc.constantFrom("x", "é", "😀"), minLength: 1, maxLength: 200, size: "max" }),
  );
  fc.assert(
    fc.property(descriptions, fc.integer({ min: 1, max: 600 }), (texts, budget) => {
      const { list, omitted } = renderCatalog(texts.map(listed), budget);
      expect(Buffer.byteLength(list)).toBeLessThanOrEqual(budget * 4);
      expect(list.match(/^- /gm) ?? []).toHaveLength(texts.length - omitted);
      expect(list).not.toContain("\ufffd");
      if (omitted > 0) expect(list).not.toContain("): ");
    }),
    SEEDED,
  );
});

test("a long description is cut before a short one", () => {
  const { list } = renderCatalog(["Short", "Long ".repeat(100)].map(listed), 20);
  expect(list).toBe("In /r:\n- s0 (s0/SKILL.md): Short\n- s1 (s1/SKILL.md): Long Long Long Long Lon…");
});

test("the budget is 2% of the window, unless that is unknown or the config sets one", () => {
  expect(catalogBudget({ contextWindow: 200_000 }, undefined)).toBe(4000);
  expect(catalogBudget({ contextWindow: 200_000, isWindowGuessed: true }, undefined)).toBe(2000);
  expect(catalogBudget({ contextWindow: 200_000 }, 50_000)).toBe(10_000);
});

test("a prompt full of unfinished links is read to its end", () => {
  const skill = { name: "deploy", path: "/skills/deploy/SKILL.md", enabled: true };
  const text = `${"[$".repeat(400_000)} $deploy`;
  expect(resolveMentions([{ type: "text", text }], [skill], "/").chosen).toEqual([skill]);
});
