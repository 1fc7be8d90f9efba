import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { listen } from "../model/support.ts";
import { test } from "../support/fixtures.ts";
import { DEMO, install, load, writeFiles, writeMarketplace } from "./support.ts";

/** A registry on loopback with one package, which npm is pointed at whatever a plugin names. */
async function startRegistry(w, dist = {}) {
  const mark = `touch ${w.path("~/ran")}`;
  const scripts = { preinstall: mark, postinstall: mark, prepack: mark, prepare: mark };
  const manifest = { name: "@team/demo", version: "1.2.0", scripts, dependencies: { other: "1" } };
  writeFiles(w, "~/packed/package", { ...DEMO, "package.json": manifest });
  const archive = execFileSync("tar", ["-czf", "-", "-C", w.path("~/packed"), "package"]);
  const integrity = `sha512-${createHash("sha512").update(archive).digest("base64")}`;
  const asked = [];
  const { origin } = await listen((request, response) => {
    asked.push(decodeURIComponent(request.url));
    const older = { ...manifest, version: "1.0.0", dist: { tarball: `${origin}/older.tgz` } };
    const versions = {
      "1.0.0": older,
      "1.2.0": { ...manifest, dist: { tarball: `${origin}/demo.tgz`, integrity, ...dist } },
    };
    const listing = JSON.stringify({ name: manifest.name, "dist-tags": { latest: "1.2.0" }, versions });
    response.end(request.url === "/demo.tgz" ? archive : listing);
  });
  w.write("~/.npmrc", `registry=${origin}/own/`);
  const add = (fields) =>
    install(
      w,
      writeMarketplace(
        w,
        [{ name: "demo", source: { source: "npm", package: "@team/demo", ...fields } }],
        {},
      ),
    );
  return { origin, asked, add };
}

test("a package is installed from its registry, with no script run and no dependency fetched", async ({
  w,
}) => {
  const { origin, asked, add } = await startRegistry(w);
  const { plugin } = await add({ version: "^1.0.0", registry: origin });
  expect(plugin).toMatchObject({ version: "1.2.0", source: { type: "npm", package: "@team/demo" } });
  expect(readdirSync(plugin.installedPath)).toContain("skills");
  expect([...new Set(asked)]).toEqual(["/@team/demo", "/demo.tgz"]);
  expect([w.exists("~/ran"), w.exists("~/.npm"), readdirSync(w.path("~/.tiro/marketplaces"))]).toEqual([
    false,
    false,
    [],
  ]);
});

test("with no registry named it asks the user's, and a missing version is told", async ({ w }) => {
  const { asked, add } = await startRegistry(w);
  await expect(add({ version: "9" })).rejects.toThrow(
    /Cannot fetch @team\/demo@9: .*(No match|no such version)/,
  );
  expect(asked[0]).toBe("/own/@team/demo");
});

test("a registry that leads to a folder, or to another archive than it promised, is refused", async ({
  w,
}) => {
  const toFolder = await startRegistry(w, { tarball: `file:${w.path("~/packed/package")}` });
  await expect(toFolder.add({})).rejects.toThrow("names no plain https archive");
  const swapped = await startRegistry(w, { integrity: `sha512-${createHash("sha512").digest("base64")}` });
  await expect(swapped.add({})).rejects.toThrow("does not match its registry's hash");
  expect(w.exists("~/ran")).toBe(false);
});

test("what npm would take for a folder, a file, git or an option is refused", async ({ w }) => {
  const { origin, asked, add } = await startRegistry(w);
  for (const name of ["../demo", "/demo", "--help", "demo.tgz"])
    await expect(add({ package: name })).rejects.toThrow("not a package's name");
  for (const version of [".", "file:demo", "git+file:///demo", "npm:other", "demo.tgz"])
    await expect(add({ version })).rejects.toThrow("not a version");
  for (const registry of [origin.replace("//", "//me:token@"), "file:///registry"])
    await expect(add({ registry })).rejects.toThrow("https URL without credentials");
  expect([asked, (await load(w)).plugins]).toEqual([[], []]);
});
