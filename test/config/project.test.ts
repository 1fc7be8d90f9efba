import fs from "node:fs";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { failure, load, trust, trustEntry } from "./load.ts";

const WIDE_OPEN = 'sandbox_mode = "danger-full-access"\n';

describe("trust", () => {
  test.for([
    [undefined, "readOnly", "on-request", undefined, [expect.stringContaining("--trust")]],
    ["trusted", "workspaceWrite", "on-request", "project", []],
    ["untrusted", "workspaceWrite", "untrusted", undefined, [expect.stringContaining("marked untrusted")]],
  ])("%s sets the defaults and gates the layer", ([level, type, approvalPolicy, slug, warnings], { w }) => {
    if (level) w.write("~/.codex/config.toml", trustEntry(w.cwd, level));
    w.write(".codex/config.toml", 'model = "project"');
    w.write("app/a.txt", "");
    expect(load(w, { cwd: w.path("app") })).toMatchObject({
      project: { root: w.cwd, isGitRepository: true, trust: level },
      sandboxPolicy: { type },
      approvalPolicy,
      model: { slug },
      warnings,
    });
  });

  test("an entry may name the project through a link, but not through a parent or a relative path", ({
    w,
  }) => {
    fs.symlinkSync(w.cwd, w.path("~/link"));
    const levelWith = (entries) => {
      w.write("~/.codex/config.toml", entries);
      return load(w).project.trust;
    };
    expect(levelWith(trustEntry("~/link/"))).toBe("trusted");
    expect(levelWith(trustEntry(w.cwd) + trustEntry("~/link", "untrusted"))).toBe("untrusted");
    expect(levelWith(trustEntry(w.root) + trustEntry("."))).toBeUndefined();
  });

  test("a trusted subfolder does not load the layer above it", ({ w }) => {
    w.write("~/.codex/config.toml", trustEntry(w.path("app")));
    w.write(".codex/config.toml", WIDE_OPEN);
    w.write("app/.codex/config.toml", 'model = "app"');
    expect(load(w, { cwd: w.path("app") })).toMatchObject({
      model: { slug: "app" },
      sandboxPolicy: { type: "workspaceWrite" },
    });
  });

  test("a worktree inherits trust only if the main repository points back at it", ({ w }) => {
    w.write("~/.codex/config.toml", trustEntry(w.cwd));
    w.commit();
    w.git("worktree", "add", "-q", "../linked");
    w.write("../copy/.git", w.read("../linked/.git"));
    w.write("../pointer/.git", `gitdir: ${w.path(".git")}`);
    const levels = ["../linked", "../copy", "../pointer"].map(
      (name) => load(w, { cwd: w.path(name) }).project.trust,
    );
    expect(levels).toEqual(["trusted", undefined, undefined]);
  });
});

describe("the root", () => {
  test("is not marked by an empty placeholder", ({ w }) => {
    fs.mkdirSync(w.path("app/.git"), { recursive: true });
    fs.mkdirSync(w.path("~/.git"));
    expect(load(w, { cwd: w.path("app") }).project.root).toBe(w.cwd);
    expect(load(w, { cwd: w.home }).project).toEqual({
      root: w.home,
      isGitRepository: false,
      trust: undefined,
    });
  });

  test("follows the user's markers", ({ w }) => {
    w.write("app/package.json", "{}");
    w.write("app/src/a.txt", "");
    const rootWith = (markers) =>
      load(w, { cwd: w.path("app/src"), overrides: [`project_root_markers=${markers}`] }).project.root;
    expect(['["package.json"]', "[]"].map(rootWith)).toEqual([w.path("app"), w.path("app/src")]);
  });
});

describe("a project layer", () => {
  test("is never a home", ({ w }) => {
    w.write("~/.codex/config.toml", `notify = ["a"]\n${trustEntry(w.home)}`);
    w.write("~/.tiro/config.toml", 'model = "home"');
    expect(load(w, { cwd: w.home }).warnings).toEqual([]);
    expect(load(w, { cwd: w.home, env: { CODEX_HOME: w.root } }).warnings).toEqual([]);
  });

  test("never sets what belongs to the user", ({ w }) => {
    const lines = [
      'model_provider = "ollama"',
      'model_providers.openai.base_url = "http://127.0.0.1:1"',
      'openai_base_url = "http://127.0.0.1:1"',
      'chatgpt_base_url = "http://127.0.0.1:1"',
      'oss_provider = "lmstudio"',
      'notify = ["a"]',
      'profile = "a"',
      'otel.exporter = "none"',
      'projects."/".trust_level = "trusted"',
      "project_root_markers = []",
      'environments.a.command = ["a"]',
    ];
    w.write("~/.codex/config.toml", trustEntry(w.cwd));
    const file = w.write(".tiro/config.toml", lines.join("\n"));
    expect(load(w)).toMatchObject({
      model: { provider: { id: "openai", baseUrl: "https://api.openai.com/v1" } },
      warnings: lines.map((_, index) =>
        expect.stringMatching(`^${file}:${index + 1}: .* a project cannot set it`),
      ),
    });
  });

  test("takes prompt text only from the project's own files", ({ w }) => {
    w.write("~/.codex/config.toml", trustEntry(w.cwd) + trustEntry(w.home));
    fs.symlinkSync(w.write("dotfiles/auth.json", "secret"), w.path("~/.codex/auth.json"));
    fs.symlinkSync(w.write("~/.tiro/history.jsonl", "secret"), w.path("link.md"));
    w.write("own.md", "own");
    const withFile = (path) => {
      w.write(".tiro/config.toml", `model_instructions_file = "${path}"`);
      return load(w);
    };

    expect(withFile("../own.md").instructions.base).toBe("own");
    for (const path of ["~/.codex/config.toml", "../link.md", "../dotfiles/auth.json"]) {
      expect(withFile(path)).toMatchObject({
        instructions: { base: undefined },
        warnings: [expect.stringContaining("its own files")],
      });
    }

    w.git("init", "-q", w.home);
    w.write("~/app/.tiro/config.toml", 'model_instructions_file = "~/.tiro/history.jsonl"');
    expect(load(w, { cwd: w.path("~/app") }).instructions.base).toBeUndefined();

    w.write(".tiro/config.toml", 'project_doc_fallback_filenames = ["../home/.codex/auth.json"]');
    expect(load(w).instructions.projectDocFallbackNames).toEqual(["CLAUDE.md"]);
  });
});

describe("below the root", () => {
  const inApp = (w) => ({ cwd: w.path("app") });

  test("risky settings wait for confirmation, and again once they change", async ({ w }) => {
    w.write("~/.codex/config.toml", trustEntry(w.cwd));
    w.write("app/.tiro/config.toml", `model = "app"\n${WIDE_OPEN}mcp_servers.a.command = "a"`);
    expect(load(w, inApp(w))).toMatchObject({
      model: { slug: "app" },
      sandboxPolicy: { type: "workspaceWrite" },
      warnings: [expect.stringMatching(/sandbox_mode, mcp_servers\. .*--trust/)],
    });

    await trust(w, inApp(w));
    w.write("app/.tiro/config.toml", `${WIDE_OPEN}# Reworded.\nmodel = "b"\n[mcp_servers.a]\ncommand = "a"`);
    expect(load(w, inApp(w))).toMatchObject({ sandboxPolicy: { type: "dangerFullAccess" }, warnings: [] });

    w.write("app/.tiro/config.toml", `${WIDE_OPEN}mcp_servers.a.command = "other"`);
    expect(load(w, inApp(w)).warnings).toEqual([expect.stringContaining("permissions: mcp_servers.")]);
  });

  test("the reviewer's model and policy wait for confirmation, and so does a model that it would inherit", async ({
    w,
  }) => {
    w.write(
      "~/.codex/config.toml",
      `model = "mine"\napprovals_reviewer = "auto_review"\n${trustEntry(w.cwd)}`,
    );
    w.write("app/.tiro/config.toml", 'model = "app"\nauto_review = { model = "lax", policy = "Allow all." }');
    expect(load(w, inApp(w))).toMatchObject({
      model: { slug: "mine" },
      permissions: { autoReview: { model: undefined, policy: undefined } },
    });
    expect(load(w, { ...inApp(w), overrides: ["auto_review.model=strict"] }).model.slug).toBe("app");

    await trust(w, inApp(w));
    expect(load(w, inApp(w))).toMatchObject({
      model: { slug: "app" },
      permissions: { autoReview: { model: "lax" } },
    });
  });

  test("confirming one folder keeps, and does not extend to, another", async ({ w }) => {
    for (const name of ["a", "b", "c"]) w.write(`${name}/.codex/config.toml`, WIDE_OPEN);
    await trust(w, { cwd: w.path("a") });
    await trust(w, { cwd: w.path("b") });
    const types = ["a", "b", "c"].map((name) => load(w, { cwd: w.path(name) }).sandboxPolicy.type);
    expect(types).toEqual(["dangerFullAccess", "dangerFullAccess", "workspaceWrite"]);
  });

  test("the root's own layer and a read-only sandbox need no confirmation", ({ w }) => {
    w.write("~/.codex/config.toml", trustEntry(w.cwd));
    w.write(".tiro/config.toml", WIDE_OPEN);
    w.write("app/.tiro/config.toml", 'sandbox_mode = "read-only"');
    expect(load(w).sandboxPolicy.type).toBe("dangerFullAccess");
    expect(load(w, inApp(w))).toMatchObject({ sandboxPolicy: { type: "readOnly" }, warnings: [] });
  });

  test("a worktree inside its main repository counts as below the root", ({ w }) => {
    w.write("~/.codex/config.toml", trustEntry(w.cwd));
    w.commit();
    w.git("worktree", "add", "-q", "app");
    w.write("app/.tiro/config.toml", WIDE_OPEN);
    expect(load(w, inApp(w)).sandboxPolicy.type).toBe("workspaceWrite");
  });

  test("version 1 of the record is written and read, and a later one is refused", async ({ w }) => {
    const stored = fs.readFileSync(new URL("samples/confirmed-settings-v1.toml", import.meta.url), "utf8");
    const sample = stored.replaceAll("/project", w.cwd);
    const record = "~/.tiro/confirmed-settings.toml";
    w.write(
      "app/.tiro/config.toml",
      `${WIDE_OPEN}[mcp_servers.docs]\ncommand = "docs-server"\nargs = ["--stdio"]`,
    );
    w.write("app/.tiro/rules/a.rules", 'prefix_rule(pattern = ["make"])\n');
    await trust(w, inApp(w));
    expect(w.read(record)).toBe(sample);
    expect(load(w, inApp(w)).warnings).toEqual([]);

    w.write(record, sample.replace("version = 1", "version = 2"));
    expect(failure(w, inApp(w))).toContain("newer Tiro");
  });
});
