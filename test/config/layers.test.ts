import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { failure, load, trustEntry } from "./load.ts";

describe("homes", () => {
  test("follow TIRO_HOME, then CODEX_HOME, then the user's folder", ({ w }) => {
    const [CODEX_HOME, TIRO_HOME] = [w.root, join(w.root, "new")];
    expect(load(w).homes).toEqual({ codex: w.path("~/.codex"), tiro: w.path("~/.tiro") });
    expect(load(w, { env: { CODEX_HOME } }).homes).toEqual({ codex: w.root, tiro: join(w.root, "tiro") });
    expect(load(w, { env: { CODEX_HOME, TIRO_HOME } }).homes).toEqual({ codex: w.root, tiro: TIRO_HOME });
    expect(fs.readdirSync(w.home, { recursive: true })).toEqual([".codex"]);
  });

  test("a missing CODEX_HOME or working folder is named", ({ w }) => {
    const gone = join(w.root, "gone");
    expect(failure(w, { env: { CODEX_HOME: gone } })).toContain(`CODEX_HOME is set to ${gone}`);
    expect(failure(w, { cwd: gone })).toContain(`Cannot work in ${gone}`);
  });
});

describe("layers", () => {
  test("each lies over the one before", ({ w }) => {
    const options = { cwd: w.path("app"), profile: "p", overrides: [], flags: { model: undefined } };
    fs.mkdirSync(options.cwd);
    const file = (name, rest = "") => [name, () => w.write(name, `model = "${name}"\n${rest}`)];
    const steps = [
      file("../etc/codex/config.toml", trustEntry(w.cwd)),
      file("../etc/tiro/config.toml"),
      file("~/.codex/config.toml"),
      file("~/.tiro/config.toml"),
      ["inline", () => fs.appendFileSync(w.path("~/.codex/config.toml"), '[profiles.p]\nmodel = "inline"')],
      file("~/.codex/p.config.toml"),
      file("~/.tiro/p.config.toml"),
      file(".codex/config.toml"),
      file(".tiro/config.toml"),
      file("app/.codex/config.toml"),
      file("app/.tiro/config.toml"),
      ["first", () => options.overrides.push("model=first")],
      ["second", () => options.overrides.push("model=second")],
      ["flag", () => Object.assign(options.flags, { model: "flag" })],
      file("../etc/codex/managed_config.toml"),
      file("../etc/tiro/managed_config.toml"),
    ];
    for (const [slug, add] of steps) {
      add();
      expect(load(w, options).model.slug).toBe(slug);
    }
  });

  test("tables merge, lists replace, and paths start from the file that holds them", ({ w }) => {
    const table = 'sandbox_mode = "workspace-write"\n[sandbox_workspace_write]\n';
    w.write(
      "~/.codex/config.toml",
      `model_catalog_json = "m.json"\n${table}writable_roots = ["/old"]\nnetwork_access = true`,
    );
    w.write("~/.tiro/config.toml", `${table}writable_roots = ["out", "~/cache", "~other"]`);

    const config = load(w, { extraWritableRoots: [w.root] });
    expect(config.model.catalogFile).toBe(w.path("~/.codex/m.json"));
    expect(config.sandboxPolicy).toEqual({
      type: "workspaceWrite",
      writableRoots: [w.path("~/.tiro/out"), w.path("~/cache"), w.path("~/.tiro/~other"), w.root],
      networkAccess: true,
      excludeSlashTmp: false,
      excludeTmpdirEnvVar: false,
    });
  });

  test("__proto__ is a key like any other", ({ w }) => {
    w.write("~/.codex/config.toml", '[__proto__]\nmodel = "a"\n[constructor.prototype]\nmodel = "a"');
    w.write("~/.tiro/config.toml", '__proto__.model = "b"');
    const config = load(w, { overrides: ["model_providers.__proto__.name=c"] });
    expect(config.model.slug).toBeUndefined();
    expect(config.warnings).toHaveLength(3);
    expect([{}.model, {}.name]).toEqual([undefined, undefined]);
  });

  test("ignoring the user's config skips both homes", ({ w }) => {
    w.write("../etc/tiro/config.toml", 'model = "system"');
    w.write("~/.codex/config.toml", "broken");
    w.write("~/.tiro/config.toml", 'model = "mine"');
    expect(load(w, { ignoreUserConfig: true }).model.slug).toBe("system");
  });

  test("the files are listed, and so are those that hold a token", ({ w }) => {
    const plain = w.write("~/.codex/config.toml", trustEntry(w.cwd));
    const secret = w.write("~/.tiro/config.toml", '[model_providers.a]\nexperimental_bearer_token = "t"');
    const project = w.write(".tiro/config.toml", '[mcp_servers.a]\nenv = { A = "b" }');
    const auth = w.write("~/.codex/auth.json", "{}");
    expect(load(w)).toMatchObject({
      sourceFiles: [plain, secret, project, auth],
      secretFiles: [secret, auth],
    });
  });
});

describe("profiles", () => {
  test("`profile` chooses one, and the flag overrules it", ({ w }) => {
    w.write(
      "~/.codex/config.toml",
      'profile = "a"\nprofiles.a.model_catalog_json = "a"\nprofiles.b.model = "b"',
    );
    expect(load(w).model).toMatchObject({ slug: undefined, catalogFile: w.path("~/.codex/a") });
    expect(load(w, { profile: "b" }).model).toMatchObject({ slug: "b", catalogFile: undefined });
    expect(load(w, { overrides: ["profile=b"] }).model.slug).toBe("b");
  });

  test("one that is nowhere draws a warning, and a path is no name", ({ w }) => {
    expect(load(w, { profile: "work" }).warnings).toEqual([
      expect.stringContaining('no profile named "work"'),
    ]);
    expect(failure(w, { profile: "../work" })).toContain("is not a profile name");
  });
});

describe("-c", () => {
  test.for([
    ['"quoted \\"text\\""', 'quoted "text"'],
    ["plain words = more", "plain words = more"],
    ["[unclosed", "[unclosed"],
    ['"one"\nmodel = "two"', '"one"\nmodel = "two"'],
  ])("reads the value %j", ([written, value], { w }) => {
    expect(load(w, { overrides: [`developer_instructions=${written}`] }).instructions.developer).toBe(value);
  });

  test("takes quoted and unquoted paths in a key", ({ w }) => {
    for (const part of [`"${w.cwd}"`, `'${w.cwd}'`, w.cwd]) {
      expect(load(w, { overrides: [`projects.${part}.trust_level=trusted`] }).project.trust).toBe("trusted");
    }
  });

  test("carries any name and text that the SDK quotes", ({ w }) => {
    const name = fc.string({ minLength: 1 }).filter((text) => !text.includes("="));
    const carries = fc.property(name, fc.string({ unit: "grapheme" }), (key, value) => {
      const override = `shell_environment_policy.set.${JSON.stringify(key)}=${JSON.stringify(value)}`;
      expect(load(w, { overrides: [override] }).shell.filterEnvironment({})).toEqual({ [key]: value });
    });
    fc.assert(carries, { seed: 1 });
  });

  test.for(["model", "=x", "a..b=1", '"open=1'])("refuses %j", (override, { w }) => {
    expect(failure(w, { overrides: [override] })).toContain("Write KEY=VALUE");
  });
});

describe("values", () => {
  test("have defaults", ({ w }) => {
    expect(load(w)).toMatchObject({
      model: { slug: undefined, reasoningEffort: undefined },
      instructions: { base: undefined, projectDocMaxBytes: 32768, projectDocFallbackNames: ["CLAUDE.md"] },
      shell: { allowLogin: true, maxPollMs: 300000 },
      tools: { shell: true, terminals: true, updatePlan: true },
      display: { hideReasoning: false, showRawReasoning: false },
      warnings: [],
    });
  });

  test("tools can be switched off", ({ w }) => {
    const options = { overrides: ["tools.update_plan.enabled=false"], disableFeatures: ["shell_tool"] };
    expect(load(w, options).tools).toEqual({ shell: false, terminals: true, updatePlan: false });
  });

  test("approval policies include those that Codex dropped", ({ w }) => {
    const policy = (value) => load(w, { overrides: [`approval_policy=${value}`] }).approvalPolicy;
    expect(["untrusted", "on-failure", "never"].map(policy)).toEqual(["untrusted", "on-request", "never"]);
    expect(policy("{granular={rules=true}}").granular).toEqual({
      rules: true,
      sandbox_approval: false,
      mcp_elicitations: false,
      request_permissions: false,
      skill_approval: false,
    });
  });

  test("network_access reaches an external sandbox, but not a read-only one", ({ w }) => {
    const overrides = ["sandbox_workspace_write.network_access=true"];
    const policy = (mode) => load(w, { overrides, flags: { sandbox_mode: mode } }).sandboxPolicy;
    expect(policy("external-sandbox")).toEqual({ type: "externalSandbox", networkAccess: true });
    expect(policy("read-only")).toEqual({ type: "readOnly", networkAccess: false });
  });

  test("--add-dir warns when it can have no effect", ({ w }) => {
    const extraWritableRoots = [w.path("gone")];
    expect(load(w, { extraWritableRoots }).warnings[0]).toContain("read-only");
    const flags = { sandbox_mode: "workspace-write" };
    expect(load(w, { extraWritableRoots, flags }).warnings[0]).toContain(`no folder ${w.path("gone")}`);
  });

  test("an instructions file beats `instructions`, and must have text", ({ w }) => {
    w.write("~/.tiro/config.toml", 'instructions = "inline"\nmodel_instructions_file = "base.md"');
    expect(failure(w)).toMatch(/config\.toml:2: .*base\.md, which does not exist/);
    w.write("~/.tiro/base.md", "\n");
    expect(failure(w)).toContain("which is empty");
    w.write("~/.tiro/base.md", "\uFEFFone\r\ntwo\r\n");
    expect(load(w).instructions.base).toBe("one\ntwo");
  });
});
