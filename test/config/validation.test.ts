import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { failure, load } from "./load.ts";

const SAMPLE = fs.readFileSync(new URL("samples/codex-config.toml", import.meta.url), "utf8");

test.for([
  ["clean", SAMPLE],
  ["with a BOM and CRLF", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\uFEFF${SAMPLE}`, "utf16le")],
])("a Codex user's config loads quietly: %s", ([, content], { w }) => {
  w.write("~/.codex/config.toml", content);
  expect(load(w, { strict: true })).toMatchObject({
    model: { slug: "gpt-5.5", reasoningEffort: "xhigh", provider: { id: "gateway" } },
    instructions: { developer: "Prefer small changes.\nSay “naïve” where it fits." },
    sandboxPolicy: { type: "workspaceWrite", networkAccess: true },
    warnings: [],
  });
});

test("a syntax error gives the place, and quotes no line", ({ w }) => {
  const file = w.write("~/.codex/config.toml", '# sk-secret\n\ntoken = "sk-secret" oops\n# sk-secret');
  expect(failure(w)).toContain(`${file}:3:21: invalid TOML`);
  expect(failure(w)).not.toContain("sk-secret");
});

test.for([
  ['\nmodel_verbosity = "loud"', '2: `model_verbosity` must be one of "low", "medium", "high", not "loud".'],
  ["# model = 1\nmodel = 5", "2: `model` must be a string."],
  ['instructions = """\nmodel = 1\n"""\nmodel = 5', "4: `model` must be a string."],
  ["model_context_window = 1.5", "1: `model_context_window` must be a whole number, 1 or more."],
  ["tools = []", "1: `tools` must be a table."],
  ["[[model_providers]]", "1: `model_providers` must be a table."],
  ["project_root_markers = [1]", "1: `project_root_markers` must be a list of strings."],
  ['[approval_policy.granular]\nrules = "yes"', "2: `approval_policy.granular.rules` must be true or false."],
  [
    '[projects]\n"/a.b" = { trust_level = true }',
    '2: `projects."/a.b".trust_level` must be one of "trusted", "untrusted".',
  ],
  ['profile = "p"\nmodel = "m"\n[profiles.p]\nmodel = 5', "4: `profiles.p.model` must be a string."],
  [
    '[model_providers.a]\nbase_url = "localhost:1"',
    "2: `model_providers.a.base_url` must be a URL that starts with http:// or https://.",
  ],
  ['[model_providers.a]\nhttp_headers = "sk-secret"', "2: `model_providers.a.http_headers` must be a table."],
  [
    '[model_providers.a.http_headers]\nA = "b\\nC: d"',
    "2: `model_providers.a.http_headers.A` must be one line of plain text.",
  ],
])("a bad value is placed and explained: %j", ([text, message], { w }) => {
  const file = w.write("~/.codex/config.toml", text);
  w.write("~/.tiro/config.toml", "allow_login_shell = false");
  expect(failure(w)).toBe(`${file}:${message}`);
});

test("a bad value on the command line is blamed on -c", ({ w }) => {
  expect(failure(w, { overrides: ["approval_policy=always"] })).toMatch(
    /^-c: `approval_policy` must be one of "untrusted", .* or a `granular` table, not "always"/,
  );
});

test("a higher layer can replace a value that Tiro does not accept", ({ w }) => {
  w.write("~/.codex/config.toml", 'model_verbosity = "from-a-later-codex"');
  w.write("~/.tiro/config.toml", 'model_verbosity = "low"');
  expect(load(w).model.verbosity).toBe("low");
});

test.for([
  ['modle = "a"', 1, "model"],
  ['sandboxMode = "read-only"', 1, "sandbox_mode"],
  ["[sandbox_workspace_write]\nnetwork_acess = true", 2, "network_access"],
  ['[model_providers.a]\nbaseurl = "a"', 2, "base_url"],
  ["[profiles.a.features]\nshell_tol = true", 2, "shell_tool"],
  ["[agents]\nmax_dept = 1", 2, "max_depth"],
  ['\n[mcp_server.a]\ncommand = "a"', 2, "mcp_servers"],
])("a misspelt key draws the nearest real one: %j", ([text, line, nearest], { w }) => {
  const file = w.write("~/.tiro/config.toml", text);
  const message = new RegExp(`^${file}:${line}: .* Did you mean \`${nearest}\`\\?$`);
  expect(load(w).warnings).toEqual([expect.stringMatching(message)]);
  expect(failure(w, { strict: true })).toMatch(message);
});

test("an unknown key or feature on the command line is fatal", ({ w }) => {
  expect(failure(w, { overrides: ["qqqqqq=1"] })).toBe(
    "-c: `qqqqqq` is not a known setting. Correct it or remove it.",
  );
  expect(failure(w, { enableFeatures: ["hoks"] })).toMatch(/^--enable: .*Did you mean `hooks`/);
  expect(
    load(w, { enableFeatures: ["undo"], disableFeatures: ["guardianv2.thread_context"] }).warnings,
  ).toEqual([]);
});

test("a config that is a pipe is refused, and one linked to /dev/null is blank", ({ w }) => {
  const file = w.path("~/.codex/config.toml");
  execFileSync("mkfifo", [file]);
  expect(failure(w)).toContain(`Cannot read ${file}: it is not a regular file`);
  fs.rmSync(file);
  fs.symlinkSync("/dev/null", file);
  expect(load(w).warnings).toEqual([]);
});
