import { expect } from "vitest";
import { engineOf } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";

test("the setup names the branch, the trust and the providers, and holds no secret", async ({ w }) => {
  w.git("checkout", "-qb", "topic/x");
  const tables =
    '[mcp_servers.a]\ncommand = "a"\nenv = { T = "hush-1" }\n[shell_environment_policy.set]\nK = "hush-2"';
  w.configure("http://127.0.0.1:1/v1", { provider: 'http_headers = { x = "hush-3" }', tables });
  const setup = await engineOf(w).request("readSetup", { config: { cwd: w.cwd } });
  expect(setup).toMatchObject({ branch: "topic/x", trust: "trusted", provider: "mock", missing: null });
  expect(setup.providers).toContainEqual({ id: "mock", isLocal: false, isReady: true });
  expect(setup.providers).toContainEqual({ id: "anthropic", isLocal: false, isReady: false });
  expect(setup.settings.mcp_servers).toEqual({ a: { command: "a" } });
  expect(JSON.stringify(setup)).not.toMatch(/hush|sk-test/);
});

test("settings are written with the comments kept, also when two edits come at once", async ({ w }) => {
  w.write(
    "~/.tiro/config.toml",
    '# mine\nmodel = "a" # why\nmodel_verbosity = "low"\n\n[tui]\ntheme = "x"\n',
  );
  const engine = engineOf(w);
  const write = (path, value) => engine.request("writeSettings", { edits: [{ path, value }] });
  await Promise.all([
    write(["model"], "b"),
    write(["model_verbosity"], null),
    write(["service_tier"], "fast"),
  ]);
  const text = w.read("~/.tiro/config.toml");
  expect(text).toMatch(/# mine\nmodel = "b" # why\n/);
  expect(text).not.toContain("model_verbosity");
  expect(engine.readConfig({ cwd: w.cwd }).model).toMatchObject({ slug: "b", serviceTier: "fast" });

  await expect(write(["sandbox_mode"], "open")).rejects.toThrow(/sandbox_mode.* must be one of/);
  expect(w.read("~/.tiro/config.toml")).toBe(text);
});

test("file search leaves out .git and what is ignored", async ({ w }) => {
  for (const name of ["src/app.js", "built/app.js", ".github/apply.yml"]) w.write(name, "");
  w.write(".gitignore", "built\n");
  const matches = await engineOf(w).request("searchFiles", { roots: [w.cwd, w.path("none")], query: "app" });
  expect(matches.map(({ path }) => path)).toEqual(["src/app.js", ".github/apply.yml"]);
  expect(matches[0].indices).toEqual([4, 5, 6]);
});

test("a request with a wrong name or parameter is refused by name", async ({ w }) => {
  const engine = engineOf(w);
  await expect(engine.request("toString", {})).rejects.toThrow('There is no request named "toString".');
  await expect(engine.request("saveKey", { key: "k" })).rejects.toThrow("saveKey: provider is missing.");
});
