import { describe, expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { failure, load, trustEntry } from "./load.ts";

const CONFIG = "~/.codex/config.toml";
const DEV = 'default_permissions = "dev"\n[permissions.dev]\n';
const HIDING = `${DEV}extends = ":workspace"
[permissions.dev.filesystem]
"~/private" = "deny"
":workspace_roots" = { "**/*.env" = "deny" }
`;
const accessOf = ({ permissions }) =>
  Object.fromEntries(permissions.profile.entries.map(({ path, access }) => [path, access]));

test("without settings, nothing is widened or required", ({ w }) => {
  expect(load(w).permissions).toEqual({
    deniedPaths: [],
    deniedGlobs: [],
    writableGit: false,
    ruleFiles: [],
    restrictOnlyRuleFiles: [],
    requiredRules: [],
    mayLeaveSandbox: true,
    rulesMayLeaveSandbox: true,
    reviewer: "user",
    autoReview: { timeoutMs: 90_000, maxScoreLag: 0 },
    requestPermissionsTool: false,
    additionalPermissions: false,
    stdinApproval: true,
  });
});

test("reads the reviewer, the features and writable_git", ({ w }) => {
  w.write(
    CONFIG,
    `approvals_reviewer = "guardian_subagent"
    sandbox_workspace_write.writable_git = true
    auto_review = { model = "r", policy = "Be strict.", timeout_ms = 5, scorer_model = "s", max_score_lag = 3 }
    features = { request_permissions_tool = true, request_permissions = true, write_stdin_approval = false }`,
  );
  expect(load(w)).toMatchObject({
    permissions: {
      writableGit: true,
      reviewer: "auto_review",
      autoReview: { model: "r", policy: "Be strict.", timeoutMs: 5, scorerModel: "s", maxScoreLag: 3 },
      requestPermissionsTool: true,
      additionalPermissions: true,
      stdinApproval: false,
    },
    warnings: [],
  });
  expect(load(w, { disableFeatures: ["guardian_approval"] })).toMatchObject({
    permissions: { reviewer: "user" },
    warnings: [expect.stringContaining("approvals go to you")],
  });
});

describe("a profile", () => {
  test("expands special paths, workspace roots and globs, over what it extends", ({ w }) => {
    for (const name of ["~/added", "~/scratch"]) w.write(`${name}/file`, "");
    w.write(
      CONFIG,
      `${DEV}extends = "base"
      workspace_roots = { "~/dropped" = false }
      filesystem = { "~/cache/**" = "write", "~/logs" = "read", ":workspace_roots" = { docs = "read" } }
      [permissions.base]
      extends = ":workspace"
      workspace_roots = { "../lib" = true, "~/dropped" = true }
      [permissions.base.filesystem]
      glob_scan_max_depth = 3
      "~/logs" = "write"
      "~/private" = "none"
      ":workspace_roots" = { "**/*.env" = "deny" }`,
    );
    const roots = [w.cwd, w.path("../lib"), w.path("~/added")];
    const config = load(w, { env: { TMPDIR: w.path("~/scratch") }, extraWritableRoots: ["~/added"] });

    expect(accessOf(config)).toEqual({
      "/": "read",
      "/tmp": "write",
      [w.path("~/scratch")]: "write",
      [w.path("~/cache")]: "write",
      [w.path("~/logs")]: "read",
      [w.path("~/private")]: "deny",
      ...Object.fromEntries(roots.map((root) => [root, "write"])),
      ...Object.fromEntries(roots.map((root) => [`${root}/docs`, "read"])),
    });
    expect(config.permissions.profile.entries).toContainEqual({
      path: "/tmp",
      access: "write",
      isTemporary: true,
    });
    expect(config).toMatchObject({
      permissions: { deniedGlobs: roots.map((root) => `${root}/**/*.env`), globScanMaxDepth: 3 },
      sandboxPolicy: {
        type: "workspaceWrite",
        writableRoots: [...roots.slice(1), w.path("~/cache")],
        networkAccess: false,
        excludeSlashTmp: false,
        excludeTmpdirEnvVar: false,
      },
      warnings: [],
    });
  });

  test("denies what it does not grant, and a denial wins over a grant of the same path", ({ w }) => {
    w.write(
      CONFIG,
      `${DEV}filesystem = { ":minimal" = "read", "${w.cwd}" = "deny", ":project_roots" = "write" }`,
    );
    expect(accessOf(load(w))).toMatchObject({ "/": "deny", "/usr": "read", [w.cwd]: "deny" });
    expect(load(w).sandboxPolicy).toEqual({ type: "readOnly", networkAccess: false });
  });

  test("keeps a folder's name literal, in a glob and out of one", ({ w }) => {
    w.write(CONFIG, HIDING);
    w.write("[id]*/file", "");
    const config = load(w, { cwd: w.path("[id]*") });
    expect(config.permissions.deniedGlobs).toEqual([`${w.cwd}/\\[id\\]\\*/**/*.env`]);
    expect(accessOf(config)[w.path("[id]*")]).toBe("write");
  });

  test.for([
    [":read-only", "readOnly"],
    [":workspace", "workspaceWrite"],
    [":danger-full-access", "dangerFullAccess"],
  ])("%s is built in, and -P chooses it", ([permissionProfile, type], { w }) => {
    w.write(CONFIG, HIDING);
    expect(load(w, { permissionProfile }).sandboxPolicy.type).toBe(type);
  });

  test.for([
    ["", "network.enabled = true", "dangerFullAccess"],
    ["", "", "workspaceWrite"],
    ["", 'network.domains."a.test" = "allow"', "workspaceWrite"],
    [', "~/*.pem" = "deny"', "network.enabled = true", "workspaceWrite"],
    [', "/etc" = "read"', "network.enabled = true", "workspaceWrite"],
  ])("is full access only when nothing is left to enforce: %s %s", ([more, network, type], { w }) => {
    w.write(CONFIG, `${DEV}filesystem = { ":root" = "write"${more} }\n${network}`);
    expect(load(w).sandboxPolicy.type).toBe(type);
  });

  test.for([
    ['extends = "nope"', '"nope", which is no profile that can be extended'],
    ['extends = ":danger-full-access"', "no profile that can be extended"],
    ['extends = "dev"', "dev extends dev"],
    ['filesystem."src" = "read"', "must be an absolute path"],
    ['filesystem."/a" = "rw"', 'not "rw"'],
    ['filesystem."/a/*.md" = "read"', 'must be "deny"'],
    ['filesystem.":workspace_roots"."../a" = "write"', 'without ".."'],
    ['filesystem.":workspace_roots"."/a" = "deny"', "must be a path below"],
    ["filesystem.glob_scan_max_depth = 0", "1 or more"],
    ['network.domains."https://a.test" = "deny"', "not a URL"],
    ['network.domains."a.test" = true', '"allow", "deny"'],
  ])("with %s stops the run at its line", ([line, cause], { w }) => {
    const file = w.write(CONFIG, DEV + line);
    expect(failure(w)).toContain(`${file}:3: `);
    expect(failure(w)).toContain(cause);
  });

  test("that is unknown, circular or named like a built-in one stops the run", ({ w }) => {
    expect(failure(w, { permissionProfile: "constructor" })).toMatch(/^-P: .* Use one of :read-only/);
    w.write(CONFIG, `${DEV}extends = "b"\n[permissions.b]\nextends = "dev"`);
    expect(failure(w)).toMatch(/:5: .* dev extends b extends dev/);
    w.write(CONFIG, '[permissions.":workspace"]');
    expect(failure(w)).toMatch(/:1: .* leading colon/);
  });

  test.for([
    [`${DEV}filesystem.":cwd" = "read"`, ":3: .* special paths"],
    [`${DEV}credentials.a = "b"`, ":3: .* does not hand out"],
    ["[permissions.dev]", ":1: .* no effect until"],
  ])("warns of what has no effect: %s", ([text, warning], { w }) => {
    w.write(CONFIG, text);
    expect(load(w).warnings).toEqual([expect.stringMatching(warning)]);
  });
});

describe("a profile and a sandbox mode", () => {
  test("the higher layer rules, and within a layer the profile", ({ w }) => {
    w.write(CONFIG, 'sandbox_mode = "danger-full-access"\ndefault_permissions = ":read-only"');
    const flags = { sandbox_mode: "workspace-write" };
    expect(load(w).sandboxPolicy.type).toBe("readOnly");
    expect(load(w, { flags }).sandboxPolicy.type).toBe("workspaceWrite");
    expect(load(w, { flags }).permissions.profile).toBeUndefined();
    expect(load(w, { flags, permissionProfile: ":read-only" }).sandboxPolicy.type).toBe("readOnly");
  });

  test.for([
    ["read-only", "read"],
    ["workspace-write", "write"],
  ])("%s keeps the profile's denied reads", ([sandbox_mode, access], { w }) => {
    w.write(CONFIG, `${HIDING}"~/cache" = "write"`);
    const config = load(w, { flags: { sandbox_mode } });
    expect(accessOf(config)).toMatchObject({
      [w.cwd]: access,
      [w.path("~/cache")]: "read",
      [w.path("~/private")]: "deny",
    });
    expect(config.permissions.deniedGlobs).toEqual([`${w.cwd}/**/*.env`]);
  });

  test("an unconfirmed read-only mode below the root reveals nothing", ({ w }) => {
    w.write(
      CONFIG,
      `${DEV}filesystem = { ":minimal" = "read", ":workspace_roots" = "write" }\n${trustEntry(w.cwd)}`,
    );
    w.write("app/.codex/config.toml", 'sandbox_mode = "read-only"');
    expect(accessOf(load(w, { cwd: w.path("app") }))).toMatchObject({ "/": "deny", [w.path("app")]: "read" });
  });

  test("full access says what it lifts", ({ w }) => {
    w.write(CONFIG, `${HIDING}[permissions.dev.network.domains]\n"a.test" = "deny"`);
    expect(load(w, { flags: { sandbox_mode: "danger-full-access" } })).toMatchObject({
      sandboxPolicy: { type: "dangerFullAccess" },
      permissions: { profile: undefined, deniedGlobs: [], network: undefined },
      warnings: [
        expect.stringContaining('denied reads of the profile "dev" and the host lists do not apply'),
      ],
    });
  });
});

describe("the network", () => {
  const LISTS = 'domains = { "a.test" = "allow", "b.test" = "deny" }';
  const ONLINE = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.network_access = true\n';

  test.for([
    [`${DEV}network.enabled = true`, "open"],
    [DEV, "off"],
    [`${DEV}network = { enabled = true, ${LISTS} }`, "proxy"],
    [`features.network_proxy = false\n${DEV}network.${LISTS}`, "proxy"],
    [`${DEV}network = { enabled = false, ${LISTS} }`, "off"],
    [`${DEV}network = { enabled = true, mode = "limited" }`, "proxy"],
    [`features.network_proxy = true\n${DEV}network.enabled = true`, "proxy"],
    [ONLINE, "open"],
    [`${ONLINE}features.network_proxy.${LISTS}`, "proxy"],
    [`${ONLINE}features.network_proxy = { enabled = false, ${LISTS} }`, "open"],
    [`sandbox_mode = "workspace-write"\nfeatures.network_proxy = { enabled = true, ${LISTS} }`, "off"],
  ])("%s is %s", ([text, expected], { w }) => {
    w.write(CONFIG, text);
    const { sandboxPolicy, permissions } = load(w);
    expect([sandboxPolicy.networkAccess, permissions.network !== undefined]).toEqual([
      expected === "open",
      expected === "proxy",
    ]);
  });

  test("joins the lists of a profile, its parent and the feature, each with its line", ({ w }) => {
    const file = w.write(
      CONFIG,
      `${DEV}extends = "base"
      network = { domains = { "b.test" = "allow" }, enable_socks5 = false }
      [permissions.base]
      network = { ${LISTS}, allow_local_binding = true, mode = "limited" }
      [features.network_proxy]
      domains."*.c.test" = "deny"`,
    );
    expect(load(w, { enableFeatures: ["network_proxy"] }).permissions.network).toEqual({
      allowed: [
        { pattern: "a.test", source: `${file}:6` },
        { pattern: "b.test", source: `${file}:4` },
      ],
      denied: [{ pattern: "*.c.test", source: `${file}:8` }],
      allowLocalBinding: true,
      mode: "limited",
      allowUpstreamProxy: true,
      socks5: false,
      mayAsk: true,
      allowAllUnixSockets: false,
    });
  });

  test("warns of each key that the proxy cannot honour", ({ w }) => {
    const lines = ["mitm.hooks = {}", "transparent_tcp = true", 'unix_sockets."/run/a.sock" = "allow"'];
    w.write(
      CONFIG,
      `${DEV}[permissions.dev.network]\n${lines.join("\n")}\nenabled = true\nenable_socks5_udp = false`,
    );
    expect(load(w).warnings).toEqual(
      [4, 5, 6].map((line) => expect.stringMatching(`:${line}: .* does not support`)),
    );
  });

  test("a denied socket keeps every socket shut", ({ w }) => {
    const open = `${DEV}[permissions.dev.network]\n${LISTS}\ndangerously_allow_all_unix_sockets = true\n`;
    w.write(CONFIG, open);
    expect(load(w).permissions.network.allowAllUnixSockets).toBe(true);
    w.write(CONFIG, `${open}unix_sockets."/run/a.sock" = "deny"`);
    expect(load(w).permissions.network.allowAllUnixSockets).toBe(false);
  });
});
