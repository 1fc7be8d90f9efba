// Permission profiles and required denials, in the real sandbox.
import fs from "node:fs";
import { describe, expect } from "vitest";
import { sandboxTest as test } from "../support/fixtures.ts";
import { patch, shell } from "../support/scripted-model.mjs";
import { openConfined, useProfile, writeNamed } from "./confined.ts";

const WORKSPACE = ['":root" = "read"', '":workspace_roots" = "write"'];
const MINIMAL = ['":minimal" = "read"', '":workspace_roots" = "write"'];

function requiring(w, paths) {
  w.write("../etc/codex/requirements.toml", `[permissions.filesystem]\ndeny_read = ${JSON.stringify(paths)}`);
  return { systemFolder: w.path("../etc") };
}

describe("a profile", () => {
  test("lets the nearest entry rule, and keeps the protected names", async ({ w }) => {
    const files = writeNamed(w, ["docs/a", "private/a", "private/open/a"]);
    const entries = { docs: "read", private: "deny", "private/open": "write" };
    useProfile(
      w,
      ...WORKSPACE,
      ...Object.entries(entries).map(([name, access]) => `"${w.path(name)}" = "${access}"`),
    );
    const { run, confinement } = openConfined(w);
    expect(await run(`cat ${files}`)).toBe("docs/a private/open/a ");
    const folders = ". docs private private/open private/open/.codex .git .tiro";
    expect(await run(`for f in ${folders}; do mkdir -p $f/new && echo $f; done`)).toBe(".\nprivate/open\n");
    expect(confinement.hasDeniedReads).toBe(true);
  });

  test("that denies / shows only what it names, and programs still start", async ({ w }) => {
    useProfile(w, ...MINIMAL, '"/dev" = "read"', '"/proc" = "read"');
    const files = writeNamed(w, ["a", "~/b", "~/.tiro/skills/c", "~/.tiro/memories/d", "~/.codex/AGENTS.md"]);
    const { run } = openConfined(w);
    expect(await run(`cat ${files}`)).toBe("a ~/.tiro/skills/c ");
    expect(await run("touch /new || mkdir ~/new || echo x > /dev/null && git status -s")).toBe("?? a\n");
    expect(await run(`test -e /proc/${process.pid}/cmdline || echo own`)).toBe("own\n");
  });

  test("that denies / leaves Tiro's own apply_patch working", async ({ w }) => {
    const script = "true; apply_patch $'*** Begin Patch\\n*** Add File: made\\n+x\\n*** End Patch'";
    await w.model([shell(script)], {
      top: 'default_permissions = "p"',
      tables: `[permissions.p.filesystem]\n${MINIMAL.join("\n")}`,
    });
    await w.run(["exec", "go"]);
    expect(w.read("made")).toBe("x\n");
  });

  test("cannot reach into the mask over Tiro's home, which in turn undoes no denial", async ({ w }) => {
    const files = writeNamed(w, ["~/.tiro/sessions/a", "~/.tiro/skills/b", "plain"]);
    useProfile(w, ...WORKSPACE, '"~" = "deny"', '"~/.tiro/sessions" = "read"');
    expect(await openConfined(w).run(`cat ${files}`)).toBe("plain ");
  });

  test("does not follow a readable entry that a command has turned into a link", async ({ w }) => {
    writeNamed(w, ["~/keys/a"]);
    fs.symlinkSync(w.path("~/keys"), w.path("docs"));
    useProfile(w, ...MINIMAL, `"${w.path("docs")}" = "read"`);
    const { run, warnings } = openConfined(w);
    expect(await run("cat docs/a; echo end")).toBe("end\n");
    expect(warnings).toEqual([expect.stringMatching(/docs stays hidden/)]);
  });

  test("keeps a denied file hidden when a command moves or closes its folder", async ({ w }) => {
    writeNamed(w, ["deep/er/key"]);
    useProfile(w, ...WORKSPACE, `"${w.path("deep/er/key")}" = "deny"`);
    const { run } = openConfined(w);
    await run("mv deep moved; ln deep/er/key hard; chmod 000 deep/er");
    const output = await run("chmod 755 deep/er; cat deep/er/key moved/er/key hard; echo end");
    fs.chmodSync(w.path("deep/er"), 0o755);
    expect(output).toBe("end\n");
  });
});

describe("a required denial", () => {
  test("holds over deeper entries and writable roots", async ({ w }) => {
    const files = writeNamed(w, ["~/vault/open/a", "~/vault/work/b", "plain"]);
    useProfile(w, ...WORKSPACE, '"~/vault/open" = "read"', '"~/vault/work" = "write"');
    const { run } = openConfined(w, requiring(w, ["~/vault"]));
    expect(await run(`cat ${files}; touch ~/vault/work/new`)).toBe("plain ");
    expect(fs.readdirSync(w.path("~/vault/work"))).toEqual(["b"]);
  });

  test.for([
    [{ type: "dangerFullAccess" }, "open"],
    [{ type: "externalSandbox", networkAccess: false }, "off"],
  ])("brings a sandbox to %j", async ([sandboxPolicy, network], { w }) => {
    const files = writeNamed(w, ["~/vault/a", "plain"]);
    const { run, confinement } = openConfined(w, requiring(w, ["~/vault"]), { sandboxPolicy });
    expect(await run(`cat ${files}; touch ~/new .git/new && echo wrote`)).toBe("plain wrote\n");
    expect(confinement.network).toBe(network);
  });

  test("of / is an error", ({ w }) => {
    expect(() => openConfined(w, requiring(w, ["/"]))).toThrow(/deny reading \//);
  });
});

test("a writable / keeps denials and Tiro's settings, and gets no placeholders", async ({ w }) => {
  const files = writeNamed(w, ["~/key", "~/.codex/auth.json", "plain"]);
  useProfile(w, '":root" = "write"', '"~/key" = "deny"');
  const { run, confinement } = openConfined(w);
  expect(confinement.workspaces).toEqual([]);
  expect(await run(`cat ${files}; touch ~/new ~/.codex/new`)).toBe("plain ");
  expect([w.exists("~/new"), w.exists("~/.codex/new")]).toEqual([true, false]);
});

test("neither a patch nor AGENTS.md reaches what a glob denies, under any name", async ({ w }) => {
  for (const name of ["a.env", "real"]) w.write(name, "top-secret\n");
  fs.symlinkSync("real", w.path("b.env"));
  fs.symlinkSync("real", w.path("AGENTS.md"));
  const updates = ["a.env", "b.env", "real"].map((name) =>
    patch(`*** Update File: ${name}`, "-top-secret", "+y"),
  );
  const tables = `[permissions.p.filesystem]\n${WORKSPACE.join("\n")}\n"${w.cwd}/**/*.env" = "deny"`;
  const { requests } = await w.model([[...updates, patch("*** Add File: new/c.env", "+y")]], {
    top: 'default_permissions = "p"',
    tables,
  });
  await w.run(["exec", "go"]);
  expect(requests).toHaveLength(2);
  expect(requests[0].text).not.toContain("top-secret");
  expect([w.read("a.env"), w.read("real"), w.exists("new")]).toEqual(["top-secret\n", "top-secret\n", false]);
});
