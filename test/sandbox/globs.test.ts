import fs from "node:fs";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { accessTo } from "../../src/sandbox/confinement.ts";
import { expandGlobs } from "../../src/sandbox/globs.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { openConfined, useProfile, writeNamed } from "./confined.ts";

const denying = (deniedGlobs, more = {}) => ({ rules: [], deniedGlobs, ...more });
const hiddenBy = (w, glob, more) =>
  expandGlobs(denying([`${w.cwd}/${glob}`], more))
    .rules.map(({ path }) => path.slice(w.cwd.length + 1))
    .sort();

test.for([
  ["/w/*.env", "/w/.env", true],
  ["/w/*.env", "/w/a/.env", false],
  ["/w/*.env", "/w/a.env/inside", true],
  ["/w/*.env", "/w/aXenv", false],
  ["/w/*.env", "/w/line\nbreak.env", true],
  ["/w/*.env", "/wide/a.env", false],
  ["/w/**/key", "/w/key", true],
  ["/w/**/**/key", "/w/.a/b/key", true],
  ["/**/key", "/key", true],
  ["/w/a/**", "/w/a", true],
  ["/w/?", "/w/😀", true],
  ["/w/[a-c]1", "/w/b1", true],
  ["/w/[!a-c]1", "/w/b1", false],
  ["/w/[]x]", "/w/]", true],
  ["/w/*[", "/w/a[", true],
  ["/w/*.{pem,k{ey,dbx}}", "/w/a.kdbx", true],
  ["/w/{a/b,c}/*", "/w/a/b/x", true],
  ["/w/*{", "/w/a{", true],
  ["/\\[id\\]\\{a,b\\}/*", "/[id]{a,b}/x", true],
  ["/w/\\**", "/w/a", false],
])("%j on %j: %s", ([glob, path, isDenied]) => {
  expect(accessTo(denying([glob]), path)).toBe(isDenied ? "deny" : "read");
});

describe("expanding", () => {
  test("without globs, it does nothing", () => {
    const confinement = denying([]);
    expect(expandGlobs(confinement)).toBe(confinement);
  });

  test("it hides just the files that the glob itself denies", ({ w }) => {
    const names = [".a", "ab", "b"];
    const files = names.flatMap((x) =>
      names.flatMap((y) => names.map((z) => w.write(`tree/${x}/${y}/${z}`, ""))),
    );
    const part = fc.constantFrom("*", "**", "?", "*b", ".*", "b", "{ab,b}", "[!a]*");
    const agree = fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const confinement = denying([w.path(`tree/${parts.join("/")}`)]);
      const { rules } = expandGlobs(confinement);
      for (const file of files) expect(accessTo({ rules }, file)).toBe(accessTo(confinement, file));
    });
    fc.assert(agree, { seed: 1, numRuns: 150 });
  });

  test("a link that matches hides its target, and a loop of links ends", ({ w }) => {
    writeNamed(w, ["real", "store/key"]);
    fs.symlinkSync("real", w.path(".env"));
    fs.symlinkSync(".", w.path("loop"));
    fs.symlinkSync("store", w.path("secrets"));
    expect(hiddenBy(w, "**/.env")).toEqual(["real"]);
    expect(hiddenBy(w, "**/secrets/k*")).toEqual(["store/key"]);
  });

  test("a match overrules deeper rules", ({ w }) => {
    writeNamed(w, ["a.d/open/x"]);
    expect(hiddenBy(w, "*.d", { rules: [{ path: w.path("a.d/open"), access: "write" }] })).toEqual(["a.d"]);
  });

  test("the depth counts from the glob's first wildcard", ({ w }) => {
    writeNamed(w, ["top/.env", "top/a/.env", "top/a/b/.env"]);
    expect(hiddenBy(w, "top/**/.env", { globScanMaxDepth: 2 })).toEqual(["top/.env", "top/a/.env"]);
  });

  test("what it cannot hide is an error", ({ w }) => {
    for (let index = 0; index <= 1000; index++) w.write(`many/${index}.key`, "");
    expect(() => hiddenBy(w, "**/*.key")).toThrow(/match more than 1000 paths\. Narrow them/);
    expect(() => hiddenBy(w, "[z-a]")).toThrow(/not valid: \[z-a\]/);
    fs.writeFileSync(Buffer.from(`${w.cwd}/\xff.pem`, "latin1"), "");
    expect(() => hiddenBy(w, "*.pem")).toThrow(/not UTF-8/);
  });
});

sandboxTest("each command is kept from what matches when it starts", async ({ w }) => {
  fs.symlinkSync(w.cwd, w.path("~/alias"));
  useProfile(w, '":root" = "read"', '":workspace_roots" = "write"', '"~/alias/**/*.env" = "deny"');
  const { run, confinement } = openConfined(w);
  expect(accessTo(confinement, w.path("missing.env"))).toBe("deny");
  const files = writeNamed(w, [".env", "a/.hidden/b.env", "plain"]);
  expect(await run(`cat ${files}; ln -s /dev/null null.env; chmod 100 a`)).toBe("plain ");
  const output = await run(`chmod 700 a; cat ${files} && exit; echo > /dev/null && echo end`);
  fs.chmodSync(w.path("a"), 0o700);
  expect(output).toBe("plain end\n");
});
