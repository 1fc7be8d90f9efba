import fs from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, vi } from "vitest";
import { runToEnd } from "../../src/sandbox/run-to-end.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { until } from "../support/world.mjs";
import { connect, folderInTmp, landlockVersion, listen, openMachine } from "./machine.ts";

// A listed socket that vanishes fails the command's start, and other programs' sockets come and go.
const ownSockets = vi.hoisted(() => []);
vi.mock("node:fs", async (importOriginal) => {
  const real = await importOriginal();
  function readFileSync(path, ...options) {
    const content = real.readFileSync(path, ...options);
    if (path !== "/proc/net/unix") return content;
    const isOwn = (line) => ownSockets.some((own) => line.endsWith(own));
    return content.split("\n").filter(isOwn).join("\n");
  }
  return { ...real, readFileSync };
});

const SERVE_AND_CONNECT = `
  const net = require("net"), path = require("os").tmpdir() + "/" + process.pid + ".pipe";
  const server = net.createServer((socket) => socket.end("own socket\\n")).on("error", (error) => console.log(error.code));
  server.listen(path, () => net.connect(path).on("end", () => server.close()).pipe(process.stdout));`;

const MULTIPROCESSING = `
import multiprocessing
if __name__ == "__main__":
    with multiprocessing.Manager() as manager, multiprocessing.get_context("forkserver").Pool(1) as pool:
        print(manager.list(pool.map(abs, [-1, -2])))
`;

const TIERS = [
  ["bubblewrap", {}],
  ["Landlock alone", { bwrap: undefined }],
];

describe.skipIf(landlockVersion < 9).for(TIERS)("a command's own sockets, under %s", ([, programs]) => {
  test("work in the temporary folder, beside one from outside that stays out of reach", async ({ w }) => {
    const TMPDIR = folderInTmp(w);
    const path = join(TMPDIR, "outside.sock");
    await listen(w, { path });
    w.write("serve.cjs", SERVE_AND_CONNECT);
    w.write("pool.py", MULTIPROCESSING);
    const byLinks = `ln -s ${path} soft; ln ${path} hard 2>&-; ${connect({ path: "soft" })} ${connect({ path: "hard" })}`;
    const script = `node serve.cjs; python3 pool.py; ${connect({ path })} ${byLinks}`;
    expect(await openMachine(w, programs).run(script, { env: { TMPDIR } })).toBe(
      "own socket\n[1, 2]\nblocked\nblocked\nblocked\n",
    );
  });

  test("are reachable from the next command when they lie in the workspace", async ({ w }) => {
    const machine = openMachine(w, programs);
    await machine.start(
      `node -e 'require("net").createServer((s) => s.end()).listen("dev.sock", () => fs.mkdirSync("up"))'`,
    );
    await until(() => w.exists("up"));
    expect(await machine.run(connect({ path: "dev.sock" }))).toBe("reached\n");
  });

  test("do not include those in a workspace that is /tmp itself", async ({ w }) => {
    const path = join(folderInTmp(w), "outside.sock");
    await listen(w, { path });
    const machine = openMachine(w, programs);
    const { sandbox } = await machine.probe();
    const command = { argv: ["/bin/bash", "--norc", "-c", connect({ path })], env: w.env, cwd: "/" };
    const { stdout } = await runToEnd(sandbox.wrap(command, { ...machine.usual, workspaces: ["/tmp"] }));
    expect(stdout).toBe("blocked\n");
  });

  test("do not include an abstract socket outside, with the network open", async ({ w }) => {
    const path = `\0${basename(w.root)}`;
    await listen(w, { path });
    const { run } = openMachine(w, programs);
    const outputs = ["own", "masked", "all"].map((unixSockets) =>
      run(connect({ path }), { network: "open", unixSockets }),
    );
    expect(await Promise.all(outputs)).toEqual(["blocked\n", "blocked\n", "reached\n"]);
  });

  test("leave moving and linking between folders as they were", async ({ w }) => {
    const script = `mkdir a b; touch a/x; node -e 'fs.renameSync("a/x", "b/x"); fs.linkSync("b/x", "a/y")'; ls a/y b/x`;
    expect(await openMachine(w, programs).run(script)).toBe("a/y\nb/x\n");
  });

  test("the command's variables reach it whole, and act on nothing before it", async ({ w }) => {
    w.write("Planted.pm", 'print "planted\\n"; 1;');
    const env = { PERL5OPT: "-MPlanted", PERL5LIB: w.cwd, ODD: "a=b\n'é", EMPTY: "" };
    const script = 'printf "%s|" "$PERL5OPT" "$ODD" "${EMPTY-unset}" "${!TIRO_CARRIED@}"; ls /proc/self/fd';
    expect(await openMachine(w, programs).run(script, { env })).toBe("-MPlanted|a=b\n'é||0\n1\n2\n3\n");
  });
});

test("without Perl, a command can open no unix socket", async ({ w }) => {
  w.write("serve.cjs", SERVE_AND_CONNECT);
  expect(await openMachine(w, { perl: undefined }).run("node serve.cjs")).toBe("EPERM\n");
});

test("`masked` hides the sockets that exist outside, and `all` hides none", async ({ w }) => {
  const TMPDIR = folderInTmp(w);
  const paths = [join(TMPDIR, "with space.sock"), w.path("~/service.sock")];
  ownSockets.push(...paths);
  for (const path of paths) await listen(w, { path });
  w.write("serve.cjs", SERVE_AND_CONNECT);
  const script = `node serve.cjs; ${paths.map((path) => connect({ path })).join(" ")}`;
  const { run } = openMachine(w, { perl: undefined });
  expect(await run(script, { unixSockets: "masked", env: { TMPDIR } })).toBe(
    "own socket\nblocked\nblocked\n",
  );
  expect(await run(script, { unixSockets: "all", env: { TMPDIR } })).toBe("own socket\nreached\nreached\n");
  expect(fs.readdirSync(TMPDIR)).toEqual(["with space.sock"]);
});
