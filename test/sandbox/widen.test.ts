// What an approval opens, and what it never does.
import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { accessTo, settleRules } from "../../src/sandbox/confinement.ts";
import { grantWrite, isGrantable, liftAllButDenials, widen } from "../../src/sandbox/widen.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { openConfined, useProfile, writeNamed } from "./confined.ts";

const NOTHING = { write: [], read: [], network: false, unixSockets: false };
const BARE = { rules: [], workspaces: [], links: [], deniedGlobs: [], network: "off", unixSockets: "own" };
const writableAmong = (folders) => `for f in ${folders}; do touch $f/new && echo \${f##*/}; done`;

test("no grant lifts a denial or takes a right away", () => {
  const path = fc
    .array(fc.constantFrom("/no-a", "/no-b"), { maxLength: 3 })
    .map((names) => names.join("") || "/");
  const rules = fc
    .array(fc.record({ path, access: fc.constantFrom("read", "write", "deny") }))
    .map(settleRules);
  const globs = fc.subarray(["/*/*-b/*-a"]);
  const holds = fc.property(
    rules,
    globs,
    fc.array(path),
    fc.array(path),
    path,
    (rules, deniedGlobs, write, read, probe) => {
      const before = { ...BARE, rules, deniedGlobs };
      const was = accessTo(before, probe);
      const widened = widen(before, { ...NOTHING, write, read });
      const rank = (access) => ["deny", "read", "write"].indexOf(access);
      for (const after of [widened, grantWrite(before, write)]) {
        expect(rank(accessTo(after, probe))).toBeGreaterThanOrEqual(rank(was));
        if (!isGrantable(before, probe)) expect(accessTo(after, probe)).toBe("deny");
        else if (write.includes(probe)) expect(accessTo(after, probe)).toBe("write");
      }
      expect(accessTo(liftAllButDenials(before), probe)).toBe(was === "deny" ? "deny" : "write");
    },
  );
  fc.assert(holds, { seed: 1, numRuns: 2000 });
});

test("the network and unix sockets open one step, and the proxy stays", () => {
  const grant = { ...NOTHING, network: true, unixSockets: true };
  const proxied = { ...BARE, network: "proxy", unixSockets: "all" };
  expect(widen(BARE, NOTHING)).toMatchObject({ network: "off", unixSockets: "own" });
  expect(widen(BARE, grant)).toMatchObject({ network: "open", unixSockets: "masked" });
  expect(widen(proxied, grant)).toMatchObject({ network: "proxy", unixSockets: "all" });
  expect([BARE, proxied].map((before) => liftAllButDenials(before).network)).toEqual(["open", "proxy"]);
});

sandboxTest("a granted folder keeps its protected names, unless the grant names them", async ({ w }) => {
  writeNamed(w, ["~/other/.git/a", "~/other/.claude/a", "~/other/.aws/cache/a", "~/other/settings/a"]);
  fs.symlinkSync("settings", w.path("~/other/.agents"));
  const { run, confinement } = openConfined(w);
  const write = ["~/other", "~/other/.claude", "~/other/.aws/cache"].map((name) => w.path(name));
  const script = `${writableAmong("~ ~/other ~/other/{.git,.claude,.aws,.aws/cache,settings}")}; rm ~/other/.agents`;
  expect(await run(script, widen(confinement, { ...NOTHING, write }))).toBe("other\n.claude\ncache\n");
  expect(fs.readlinkSync(w.path("~/other/.agents"))).toBe("settings");
});

sandboxTest("a grant opens what only a denied / hides, and nothing that is denied by name", async ({ w }) => {
  const files = writeNamed(w, ["~/a", "~/key", "~/b.pem", "~/.codex/auth.json", "~/.tiro/sessions/c"]);
  useProfile(
    w,
    '":minimal" = "read"',
    '":workspace_roots" = "write"',
    '"~/key" = "deny"',
    '"~/*.pem" = "deny"',
  );
  const { run, confinement } = openConfined(w);
  const read = [w.home, ...files.split(" ")];
  expect(await run(`cat ${files}`, widen(confinement, { ...NOTHING, read }))).toBe("~/a ");
  expect(await run(writableAmong("~ ~/.codex"), widen(confinement, { ...NOTHING, write: [w.root] }))).toBe(
    "home\n",
  );
});

sandboxTest("with all but the denials lifted, git can commit and denied files stay hidden", async ({ w }) => {
  const files = writeNamed(w, ["~/a", "~/key", "~/.codex/auth.json"]);
  useProfile(w, '":root" = "read"', '":workspace_roots" = "write"', '"~/key" = "deny"');
  const { run, confinement } = openConfined(w);
  const script = `cat ${files}; ${writableAmong("~ .git")}`;
  expect(await run(script, liftAllButDenials(confinement))).toBe("~/a home\n.git\n");
});
