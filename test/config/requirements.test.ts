import fs from "node:fs";
import { hostname } from "node:os";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { providerHeaders } from "../../src/model/http/endpoint.ts";
import { test } from "../support/fixtures.ts";
import { failure, load, trustEntry } from "./load.ts";

const CONFIG = "~/.codex/config.toml";
const CODEX = "../etc/codex/requirements.toml";
const TIRO = "../etc/tiro/requirements.toml";
const YOLO = { flags: { sandbox_mode: "danger-full-access", approval_policy: "never" } };
const ONLINE = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.network_access = true\n';
const patterns = (hosts) => hosts.map(({ pattern }) => pattern);

describe("lists of allowed values", () => {
  test("a value outside one draws a warning that names both places", ({ w }) => {
    const file = w.write(
      CODEX,
      `allowed_approval_policies = ["untrusted", "on-request"]
      allowed_sandbox_modes = ["workspace-write", "read-only"]`,
    );
    expect(load(w, YOLO)).toMatchObject({
      approvalPolicy: "untrusted",
      sandboxPolicy: { type: "readOnly" },
      sourceFiles: [file],
      warnings: [
        `command line: \`sandbox_mode\` asks for "danger-full-access", which ${file}:2: \`allowed_sandbox_modes\` rules out. Using "read-only" instead.`,
        expect.stringContaining(`${file}:1: \`allowed_approval_policies\``),
      ],
    });
  });

  test("a default gives way quietly", ({ w }) => {
    w.write(CONFIG, trustEntry(w.cwd));
    w.write(
      CODEX,
      `allowed_approval_policies = [{ granular = { rules = true } }]
      allowed_sandbox_modes = ["read-only"]
      allowed_approvals_reviewers = ["auto_review"]`,
    );
    expect(load(w)).toMatchObject({
      approvalPolicy: { granular: { rules: true, sandbox_approval: false } },
      sandboxPolicy: { type: "readOnly" },
      permissions: { reviewer: "auto_review" },
      warnings: [],
    });
  });

  test("both files hold, and must leave a value", ({ w }) => {
    w.write(CODEX, 'allowed_approval_policies = ["untrusted", "on-failure"]');
    w.write(TIRO, 'allowed_approval_policies = ["never", "on-request"]');
    expect(load(w, YOLO).approvalPolicy).toBe("on-request");
    w.write(TIRO, 'allowed_approval_policies = ["never"]');
    expect(failure(w)).toMatch(
      /^No value is left by .*codex\/requirements.toml:1.*tiro\/requirements.toml:1/,
    );
  });

  test("no layer, flag or profile gets a mode that is not listed", ({ w }) => {
    const wider = { "workspace-write": "workspaceWrite", "danger-full-access": "dangerFullAccess" };
    const setting = fc.constantFrom(
      ...[...Object.keys(wider), "read-only", "external-sandbox"].map((mode) => `sandbox_mode = "${mode}"`),
      ...[":workspace", ":danger-full-access", "all"].map((name) => `default_permissions = "${name}"`),
      'sandbox_workspace_write.writable_roots = ["/"]',
      'model = "a"',
    );
    const layers = fc.tuple(setting, setting, setting, setting);
    const property = fc.property(
      fc.subarray(Object.keys(wider)),
      layers,
      (modes, [user, project, flag, managed]) => {
        w.write(CODEX, `allowed_sandbox_modes = ${JSON.stringify([...modes, "read-only"])}`);
        w.write(CONFIG, `${user}\npermissions.all.filesystem.":root" = "write"\n${trustEntry(w.cwd)}`);
        w.write(".codex/config.toml", project);
        w.write("../etc/codex/managed_config.toml", managed);
        const { type, writableRoots = [] } = load(w, { overrides: [flag] }).sandboxPolicy;
        const granted = writableRoots.includes("/") ? "dangerFullAccess" : type;
        expect(["readOnly", ...modes.map((mode) => wider[mode])]).toContain(granted);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe("profiles", () => {
  const MANAGED = `default_permissions = "team"
    allowed_permission_profiles = { team = true, ":read-only" = true, ":workspace" = false }
    permissions.team = { extends = ":workspace", filesystem = { "/srv/keys" = "deny" } }`;

  test.for([
    [{}, "workspaceWrite", 0],
    [{ permissionProfile: ":workspace" }, "workspaceWrite", 1],
    [YOLO, "workspaceWrite", 1],
    [{ flags: { sandbox_mode: "read-only" } }, "readOnly", 0],
    [{ overrides: ['permissions.team.filesystem."/srv/keys/a" = "read"'] }, "workspaceWrite", 1],
  ])("the required one rules against %j", ([options, type, warnings], { w }) => {
    w.write(CODEX, MANAGED);
    const config = load(w, options);
    const inSrv = config.permissions.profile.entries.filter(({ path }) => path.startsWith("/srv"));
    expect([inSrv, config.sandboxPolicy.type]).toEqual([[{ path: "/srv/keys", access: "deny" }], type]);
    expect(config.warnings).toHaveLength(warnings);
  });

  test("an allowed one can be chosen, but not widened", ({ w }) => {
    w.write(CODEX, 'allowed_permission_profiles = { ":workspace" = true, ":read-only" = true }');
    w.write(CONFIG, `${ONLINE}sandbox_workspace_write.writable_git = true`);
    expect(load(w)).toMatchObject({
      sandboxPolicy: { type: "workspaceWrite", networkAccess: false },
      permissions: { profile: { name: ":workspace" }, writableGit: false },
    });
  });

  test("a required one cannot extend the user's", ({ w }) => {
    w.write(CODEX, 'default_permissions = "team"\npermissions.team.extends = "mine"');
    w.write(CONFIG, 'permissions.mine.filesystem.":root" = "write"');
    expect(failure(w)).toMatch(/requirements.toml:2: .* that requirements define/);
  });
});

test("denied reads hold in every mode, and keep commands in the sandbox", ({ w }) => {
  w.write(CODEX, 'permissions.filesystem.deny_read = ["~/.ssh", "/srv/**/*.pem"]');
  w.write(TIRO, 'permissions.filesystem.deny_read = ["./keys"]');
  w.write(CONFIG, 'default_permissions = "a"\npermissions.a.filesystem.glob_scan_max_depth = 1');
  const permissions = {
    deniedPaths: [w.path("~/.ssh"), w.path("../etc/tiro/keys")],
    deniedGlobs: ["/srv/**/*.pem"],
    globScanMaxDepth: undefined,
    mayLeaveSandbox: false,
  };
  expect(load(w)).toMatchObject({ permissions, warnings: [] });
  expect(load(w, YOLO)).toMatchObject({
    permissions,
    sandboxPolicy: { type: "readOnly" },
    warnings: [expect.stringContaining("deny_read` rules out")],
  });
});

describe("fixed settings", () => {
  test("lie over every layer", ({ w }) => {
    w.write(
      CODEX,
      `allow_login_shell = false
      guardian_policy_config = "Ours."
      features = { shell_tool = false, request_permissions = false }`,
    );
    w.write(CONFIG, 'allow_login_shell = true\nauto_review = { policy = "Mine.", model = "r" }');
    const config = load(w, { enableFeatures: ["shell_tool", "exec_permission_approvals"] });
    expect(config).toMatchObject({
      shell: { allowLogin: false },
      tools: { shell: false },
      permissions: { additionalPermissions: false, autoReview: { policy: "Ours.", model: "r" } },
    });
    expect(config.warnings).toEqual(
      [1, 2, 3, 3].map((line) => expect.stringMatching(`is ignored, because .*requirements.toml:${line}: `)),
    );
  });

  test("a provider is required whole, even against --oss, and its token is secret", ({ w }) => {
    const file = w.write(
      CODEX,
      `model_provider = "team"
      model_providers.team = { base_url = "https://team.test/v1", experimental_bearer_token = "t" }`,
    );
    w.write(
      CONFIG,
      'model = "m"\nmodel_providers.team = { base_url = "https://mine.test", query_params.a = "b" }',
    );
    const config = load(w, { oss: { provider: undefined } });
    expect(config.model).toMatchObject({
      slug: "m",
      provider: { id: "team", baseUrl: "https://team.test/v1" },
    });
    expect(config.model.provider.queryParams).toEqual({});
    expect(config.secretFiles).toContain(file);
    expect(config.warnings).toEqual([
      expect.stringContaining("fixes it"),
      expect.stringMatching(/^--oss asks/),
    ]);
  });

  test("two files that disagree stop the run", ({ w }) => {
    w.write(CODEX, "allow_login_shell = false");
    w.write(TIRO, "allow_login_shell = true");
    expect(failure(w)).toMatch(/codex\/requirements.toml:1: .* conflicts with .*tiro\/requirements.toml:1/);
  });
});

describe("a model that requires review", () => {
  const REVIEWED = 'auto_review.required_on_models = ["risky"]';

  test.for([
    ["risky", "auto_review", "workspaceWrite"],
    ["vendor/risky", "auto_review", "workspaceWrite"],
    [undefined, "auto_review", "workspaceWrite"],
    ["risky-mini", "user", "dangerFullAccess"],
  ])("%s is reviewed by %s", ([model, reviewer, type], { w }) => {
    w.write(CODEX, REVIEWED);
    const config = load(w, { flags: { ...YOLO.flags, model, approvals_reviewer: "user" } });
    expect(config).toMatchObject({ permissions: { reviewer }, sandboxPolicy: { type } });
  });

  test("does not run with the reviewer switched off", ({ w }) => {
    w.write(CODEX, REVIEWED);
    expect(failure(w, { flags: { model: "risky" }, disableFeatures: ["guardian_approval"] })).toContain(
      "required_on_models` requires",
    );
  });

  test("ignore_rules leaves it only the rules that restrict", ({ w }) => {
    w.write(CODEX, 'auto_review.ignore_rules = ["risky"]');
    const files = [w.write("~/.codex/rules/a.rules", "")];
    const permissions = (model) => load(w, { flags: { model } }).permissions;
    expect(permissions("risky")).toMatchObject({ ruleFiles: [], restrictOnlyRuleFiles: files });
    expect(permissions("other")).toMatchObject({ ruleFiles: files, restrictOnlyRuleFiles: [] });
  });
});

describe("the network", () => {
  const MINE = 'features.network_proxy = { domains = { "mine.test" = "allow" }, allow_local_binding = true }';

  test.for(["network_proxy", "experimental_network", "permissions.network"])(
    "[%s] adds lists, and no flag takes the proxy away",
    (table, { w }) => {
      const file = w.write(CODEX, `[${table}]\nallowed_domains = ["a.test"]\ndomains."b.test" = "deny"`);
      w.write(CONFIG, ONLINE + MINE);
      expect(patterns(load(w).permissions.network.allowed)).toEqual(["a.test", "mine.test"]);
      expect(load(w, { ...YOLO, disableFeatures: ["network_proxy"] })).toMatchObject({
        sandboxPolicy: { type: "workspaceWrite", networkAccess: false },
        permissions: {
          network: { denied: [{ pattern: "b.test", source: `${file}:3` }], mayAsk: true },
          mayLeaveSandbox: false,
        },
      });
    },
  );

  test("a fixed list takes no other host, and a required false holds", ({ w }) => {
    w.write(
      CODEX,
      `[network_proxy]
      managed_allowed_domains_only = true
      allow_local_binding = false
      allowed_domains = ["*.a.test"]
      review_domains = ["upload.a.test"]`,
    );
    w.write(CONFIG, ONLINE + MINE);
    const { permissions, warnings } = load(w);
    expect(permissions.network).toMatchObject({
      allowed: [{ pattern: "*.a.test" }],
      denied: [{ pattern: "upload.a.test" }],
      mayAsk: false,
      allowLocalBinding: false,
    });
    expect(warnings).toEqual(
      ["fixes the list", "denies those hosts", "Using false"].map((words) => expect.stringContaining(words)),
    );
  });

  test("stays off where the sandbox has none", ({ w }) => {
    w.write(CODEX, 'network_proxy = { enabled = true, allowed_domains = ["a.test"] }');
    expect(load(w).permissions).toMatchObject({ network: undefined, mayLeaveSandbox: true });
  });
});

test("each rule keeps its line, in either way of writing it", ({ w }) => {
  const codex = w.write(
    CODEX,
    `[rules]
    prefix_rules = [ # pattern = words
      { pattern = [{ token = "rm" }], decision = "forbidden", justification = "No pattern = no rm." },
      { pattern = [{ token = "git" }, { any_of = ["push", "tag"] }], decision = "prompt" },
    ]`,
  );
  const tiro = w.write(TIRO, '[[rules.prefix_rules]]\ndecision = "prompt"\npattern = [{ token = "npm" }]');
  expect(load(w, { ignoreRules: true }).permissions.requiredRules).toEqual([
    { pattern: [["rm"]], decision: "forbidden", justification: "No pattern = no rm.", source: `${codex}:3` },
    { pattern: [["git"], ["push", "tag"]], decision: "prompt", source: `${codex}:4` },
    { pattern: [["npm"]], decision: "prompt", source: `${tiro}:3` },
  ]);
});

test("managed instructions are joined, up to 10,000 tokens", ({ w }) => {
  w.write(CODEX, 'additional_developer_instructions = "One."');
  w.write(TIRO, `additional_developer_instructions = "${"a".repeat(39_994)}"`);
  expect(load(w).instructions.managed).toBe(`One.\n\n${"a".repeat(39_994)}`);
  w.write(CODEX, 'additional_developer_instructions = "Three"');
  expect(failure(w)).toMatch(/tiro\/requirements.toml:1: .* about 10001 tokens/);
});

test.for([
  ["allowed_sandbox_modes = = 1", "invalid TOML"],
  ['allowed_sandbox_modes = ["workspace-write"]', 'has "read-only"'],
  ["allowed_approval_policies = []", "not empty"],
  ['allowed_approval_policies = ["always"]', 'not "always"'],
  ['allow_login_shell = "no"', "true or false"],
  ["features = 1", "a table"],
  ['permissions.filesystem.deny_read = "~/.ssh"', "a list of paths"],
  ['permissions.team.filesystem."/a" = "rw"', 'not "rw"'],
  ['default_permissions = "nope"', "no permission profile"],
  ['default_permissions = ":workspace"\nallowed_permission_profiles.a = true', "must name a profile"],
  ['model_provider = "nope"', "unknown provider"],
  ['network_proxy.denied_domains = ["https://a.test"]', "not a URL"],
  ['rules.prefix_rules = [{ pattern = [{ token = "a" }], decision = "allow" }]', 'not "allow"'],
  ['rules.prefix_rules = [{ pattern = [{ token = "a" }] }]', "`decision` in rule 1"],
  ['rules.prefix_rules = [{ pattern = ["a"], decision = "prompt" }]', "{ token ="],
  ['rules.prefix_rules = [{ pattern = [], decision = "prompt" }]', "not empty"],
])("%s stops the run at its line", ([text, cause], { w }) => {
  const file = w.write(CODEX, `# Ours.\n${text}`);
  expect(failure(w)).toContain(`${file}:2:`);
  expect(failure(w)).toContain(cause);
});

test("the first entry that names this machine replaces the allowed sandbox modes", ({ w }) => {
  const entry = (pattern, mode) =>
    `[[remote_sandbox_config]]\nhostname_patterns = ["${pattern}"]\nallowed_sandbox_modes = ["${mode}"]\n`;
  const others = entry("no such host", "danger-full-access");
  w.write(
    CODEX,
    others + entry(`${hostname().toUpperCase()}*`, "read-only") + entry("*", "danger-full-access"),
  );
  expect(load(w, YOLO)).toMatchObject({
    sandboxPolicy: { type: "readOnly" },
    warnings: [expect.stringContaining("`remote_sandbox_config` rules out")],
  });
  w.write(CODEX, others);
  expect(load(w, YOLO)).toMatchObject({ sandboxPolicy: { type: "dangerFullAccess" }, warnings: [] });
  w.write(CODEX, entry("*", "none"));
  expect(load(w).warnings).toEqual([expect.stringContaining("is not enforced: each entry needs")]);
});

describe("the defaults of a new thread", () => {
  test.for([
    ["nothing", {}, ["managed", "high", "flex"]],
    ["a model", { flags: { model: "asked" } }, ["asked", "low", "flex"]],
    ["an effort", { overrides: ['model_reasoning_effort="max"'] }, ["own", "max", "flex"]],
    ["a profile's tier", { profile: "quick" }, ["managed", "high", "fast"]],
    ["a local server", { oss: { provider: "ollama" } }, ["gpt-oss:20b", "high", "flex"]],
  ])("beat the config files, and yield where the run chooses %s", ([, options, expected], { w }) => {
    w.write(
      CODEX,
      '[models.new_thread]\nmodel = "managed"\nmodel_reasoning_effort = "high"\nservice_tier = "flex"',
    );
    w.write(CONFIG, 'model = "own"\nmodel_reasoning_effort = "low"\nprofiles.quick.service_tier = "fast"');
    const { model, warnings } = load(w, options);
    expect([model.slug, model.reasoningEffort, model.serviceTier, ...warnings]).toEqual(expected);
  });
});

describe("the way to a provider", () => {
  const env = { OPENAI_API_KEY: "sk-a", ANTHROPIC_API_KEY: "sk-b" };
  const authOf = (w, provider) => load(w, { env, flags: { model_provider: provider } }).model.provider.auth;

  test.for([
    [CODEX, "allowed_login_methods", '["chatgpt"]', '["chatgpt", "api"]'],
    ["../etc/codex/managed_config.toml", "forced_login_method", '"chatgpt"', '"api"'],
  ])("%s can rule out OpenAI's keys with %s, and no other's", ([file, key, without, withKeys], { w }) => {
    const path = w.write(file, `${key} = ${without}`);
    expect(authOf(w, "openai").message).toContain(`${path}:1: \`${key}\` rules out API keys`);
    expect(authOf(w, "anthropic").type).toBe("bearer");
    w.write(file, `${key} = ${withKeys}`);
    expect(authOf(w, "openai").type).toBe("bearer");
  });

  test("a user's own forced_login_method only draws a warning, and a value of another kind loads", ({
    w,
  }) => {
    w.write(CONFIG, 'forced_login_method = "chatgpt"');
    expect(load(w, { env })).toMatchObject({
      model: { provider: { auth: { type: "bearer" } } },
      warnings: [expect.stringContaining("is passed over")],
    });
    w.write(CONFIG, "forced_login_method = 1");
    w.write(CODEX, "enforce_residency = true");
    expect(load(w, { env }).warnings).toEqual([
      expect.stringContaining("`enforce_residency` is not enforced"),
    ]);
  });

  test("allow_local = false leaves none", ({ w }) => {
    w.write(CODEX, "allow_local = false");
    const messages = [
      authOf(w, "anthropic").message,
      authOf(w, "ollama").message,
      failure(w, { local: true }),
    ];
    expect(messages).toEqual(Array(3).fill(expect.stringContaining("rules out threads on this machine")));
  });

  test("a required region lies over the user's header", ({ w }) => {
    w.write(CODEX, 'enforce_residency = "us"');
    w.write(CONFIG, 'model_providers.openai.http_headers.X-OpenAI-Internal-Codex-Residency = "eu"');
    const { model, warnings } = load(w, { env });
    expect(providerHeaders(model.provider, {}, undefined)["x-openai-internal-codex-residency"]).toBe("us");
    expect(warnings).toEqual([]);
  });
});

test("a misspelt or unenforced key draws a warning", ({ w }) => {
  w.write(CODEX, 'config_server = "here"\nallowed_sandbox_mode = []\nallowed_web_search_modes = ["cached"]');
  expect(load(w).warnings).toEqual([
    expect.stringMatching(/:1: .* not enforced/),
    expect.stringMatching(/:2: .* Did you mean `allowed_sandbox_modes`/),
  ]);
});

test("the examples in the docs load without a warning", ({ w }) => {
  const example = (page, heading) => {
    const text = fs.readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), "utf8");
    return text.slice(text.indexOf(heading)).split(/```(?:toml)?/)[1];
  };
  w.write(CONFIG, example("configuration", "## Permission profiles"));
  expect(load(w)).toMatchObject({ permissions: { profile: { name: "dev" } }, warnings: [] });

  w.write(CONFIG, ONLINE);
  w.write(CODEX, example("requirements", "# Requirements"));
  expect(load(w)).toMatchObject({ permissions: { network: { mayAsk: false } }, warnings: [] });
});
