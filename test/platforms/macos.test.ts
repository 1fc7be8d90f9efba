// What Tiro generates for macOS. Nothing here runs Seatbelt.
import fc from "fast-check";
import { expect, test } from "vitest";
import { settleRules } from "../../src/sandbox/confinement.ts";
import { coversPath } from "../../src/sandbox/glob-pattern.ts";
import { globExpressions } from "../../src/sandbox/macos/glob-expression.ts";
import { seatbeltProfile } from "../../src/sandbox/macos/profile.ts";
import { seatbeltSandbox } from "../../src/sandbox/macos/seatbelt.ts";

function confinementOf(rules, changes = {}) {
  const settled = settleRules(Object.entries(rules).map(([path, access]) => ({ path, access })));
  return {
    rules: settled,
    workspaces: ["/w"],
    links: [],
    deniedGlobs: [],
    network: "off",
    unixSockets: "own",
    ...changes,
  };
}

/** The lines that match `pattern`, with their parameters filled in. */
function linesOf(confinement, pattern, proxyPort) {
  const { text, parameters } = seatbeltProfile(confinement, proxyPort);
  const filled = text.replace(/\(param "(\w+)"\)/g, (_, name) => `<${parameters.get(name)}>`);
  return filled.split("\n").filter((line) => pattern.test(line));
}

test("it denies by default, and a deeper rule comes after the one that it overrides", () => {
  const confinement = confinementOf({
    "/w/.git": "read",
    "/w": "write",
    "/h/.tiro/skills": "read",
    "/h/.tiro": "deny",
  });
  expect(seatbeltProfile(confinement).text).toMatch(/^\(version 1\)\n\(deny default\)\n/);
  expect(linesOf(confinement, /file-.*</)).toEqual([
    "(allow file-read* file-write* (subpath </w>))",
    "(allow file-read* (subpath </w/.git>))",
    "(deny file-write* (subpath </w/.git>))",
    "(deny file-read* file-write* (subpath </h/.tiro>))",
    "(allow file-read* (subpath </h/.tiro/skills>))",
    "(deny file-write* (subpath </h/.tiro/skills>))",
    "(allow file-read-metadata (literal </h/.tiro>))",
    "(deny file-write-unlink (literal </w>))",
  ]);
});

test("the folders above a protected path cannot be renamed, nor a protected link replaced", () => {
  const links = [{ path: "/w/.codex", target: "elsewhere" }];
  expect(linesOf(confinementOf({ "/w": "write", "/w/a/b/key": "deny" }, { links }), /literal </)).toEqual([
    "(deny file-write* (literal </w/.codex>))",
    "(deny file-write-unlink (literal </w/a/b>))",
    "(deny file-write-unlink (literal </w/a>))",
    "(deny file-write-unlink (literal </w>))",
  ]);
});

test("a denied glob comes after every grant", () => {
  const confinement = confinementOf({ "/w": "write" }, { deniedGlobs: ["/w/**/*.env"] });
  expect(linesOf(confinement, /file-read.*</).at(-1)).toBe(
    String.raw`(deny file-read* file-write* (regex <^/w(/[^/]+)*/[^/]*\.env(/.*)?$>))`,
  );
});

test("a glob's expressions cover the paths that the glob does", () => {
  const joined = (parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((names) => `/${names.join("/")}`);
  const globs = joined(["a", "a.b", "*", "**", "?", "*.b", "[ab]", "a[!a]b", "{a,b}", "a+", "\\*"]);
  const paths = joined(["a", "b", "a.b", "axb", ".b", "a+", "*"]);
  const agrees = (glob, path) =>
    globExpressions(glob).some((source) => new RegExp(source).test(path)) === coversPath(glob, path);
  fc.assert(fc.property(globs, paths, agrees), { seed: 1, numRuns: 3000 });
});

test("no file name changes the profile's text", () => {
  const profileFor = (name) => seatbeltProfile(confinementOf({ "/w": "write", [`/w/x${name}`]: "deny" }));
  const names = fc.string({ unit: fc.constantFrom(...'"()\\\n;#= a') });
  fc.assert(
    fc.property(names, (name) => {
      expect(profileFor(name).text).toBe(profileFor("plain").text);
      expect([...profileFor(name).parameters.values()]).toContain(`/w/x${name}`);
    }),
    { seed: 1 },
  );
});

test.for([
  ["off", 4000, []],
  ["proxy", undefined, []],
  ["proxy", 4000, ['(allow network-outbound (remote ip "localhost:4000"))']],
  [
    "open",
    undefined,
    ['(allow network-outbound (remote ip "*:*"))', '(allow network-bind network-inbound (local ip "*:*"))'],
  ],
])("with the network %s and the proxy's port %s", ([network, port, expected]) => {
  expect(linesOf(confinementOf({}, { network }), / ip /, port)).toEqual(expected);
});

test.for([
  ["own", "/w"],
  ["masked", "/w"],
  ["all", "/"],
])("with unix sockets %s, a command connects to those in %s", ([unixSockets, folder]) => {
  expect(linesOf(confinementOf({}, { unixSockets }), /remote unix/)).toEqual([
    `(allow network-outbound (remote unix-socket (subpath <${folder}>)))`,
  ]);
});

test("the command line names the system's sandbox-exec, and a loopback listener of the command's own", async () => {
  const sandbox = seatbeltSandbox("/bin/bash");
  const { listener, release } = await sandbox.listen();
  const { address, port } = listener.address();
  release();
  expect([address, listener.listening]).toEqual(["127.0.0.1", false]);

  const command = { argv: ["ls", "-l"], env: { A: "b" }, cwd: "/w" };
  const { argv, ...rest } = sandbox.wrap(
    command,
    confinementOf({ "/w": "write" }, { network: "proxy" }),
    port,
  );
  const profile = expect.stringContaining(`localhost:${port}`);
  expect(argv.slice(-7)).toEqual(["/usr/bin/sandbox-exec", "-p", profile, "-DP0=/w", "--", "ls", "-l"]);
  expect(rest).toEqual({ env: command.env, cwd: "/w" });
});
