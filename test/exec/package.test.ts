import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { sandboxTest } from "../support/fixtures.ts";
import { patchText, shell } from "../support/scripted-model.mjs";
import { TIRO } from "../support/world.mjs";

sandboxTest("the packed package runs a turn outside the checkout", async ({ w }) => {
  const run = (program, args, cwd) => promisify(execFile)(program, args, { cwd, env: w.env });
  // Packed from a copy without the scripts, since `prepare` would rebuild dist/ under the other tests.
  const manifest = JSON.parse(w.read(`${dirname(TIRO)}/../package.json`));
  w.write("~/source/package.json", JSON.stringify({ ...manifest, scripts: {}, optionalDependencies: {} }));
  await run("cp", ["-a", dirname(TIRO), `${dirname(TIRO)}/../LICENSE`, w.path("~/source")], w.home);
  const { stdout: tarball } = await run("npm", ["pack", "--silent", "--offline", w.path("~/source")], w.home);
  await run(
    "npm",
    ["install", "--global", "--offline", "--prefix", w.path("~/prefix"), `./${tarball.trim()}`],
    w.home,
  );

  w.agent = w.path("~/prefix/bin/tiro");
  w.write("p", patchText("*** Add File: made.txt", "+made"));
  await w.turn([shell("cat p | apply_patch")]);
  expect(w.read("made.txt")).toBe("made\n");
  expect(w.read("~/prefix/lib/node_modules/tiro-agent/dist/THIRD-PARTY-NOTICES.txt")).toMatch(
    /smol-toml[\s\S]*valibot/,
  );
});
