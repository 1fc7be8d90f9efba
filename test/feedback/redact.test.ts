import fc from "fast-check";
import { expect } from "vitest";
import { redactorFor, withoutSecretValues } from "../../src/base/redact.ts";
import { test } from "../support/fixtures.ts";

const byShape = redactorFor({ env: {}, tables: [], homes: [] });
// Made here, so that no scanner takes this file for a leak.
const filler = (length) => "Ab3".repeat(length).slice(0, length);
const pem = (word) => `-----${word} RSA PRIVATE KEY-----`;

test.each([
  `sk-proj-${filler(48)}`,
  `sk-ant-api03-${filler(93)}`,
  `sk_live_${filler(24)}`,
  `ghp_${filler(36)}`,
  `github_pat_${filler(22)}_${filler(59)}`,
  `glpat-${filler(20)}`,
  `AKIA${filler(16).toUpperCase()}`,
  `AIza${filler(35)}`,
  `xoxb-123456789012-${filler(24)}`,
  `hf_${filler(34)}`,
  `npm_${filler(36)}`,
  `xai-${filler(80)}`,
  `SG.${filler(22)}.${filler(43)}`,
  `eyJ${filler(20)}.eyJ${filler(30)}.${filler(43)}`,
  `${pem("BEGIN")}\n${filler(64)}\n${pem("END")}`,
])("%j is known by its shape", (key) => {
  expect(byShape(`use ${key} here`)).toBe("use [redacted] here");
});

test.each([
  ["postgres://me:VALUE@db.example/app", "hunter2"],
  ["Authorization: Basic VALUE", "dXNlcjpwYXNz"],
  ["-H 'X: Bearer VALUE'", filler(20)],
  ["AWS_SECRET_ACCESS_KEY=VALUE", `${filler(20)}/+${filler(18)}`],
  ['{"password": "VALUE"}', "correct-horse!"],
  ['{\\"api_key\\":\\"VALUE\\"}', filler(12)],
  ["https://a.example/?token=VALUE&page=2", filler(12)],
  ["https://a.example/mcp?page=2&key=VALUE", filler(12)],
  ["DB_PASSWORD=VALUE\nPORT=5432", "p@ss!word"],
  ["export ENCRYPTION_KEY='VALUE'", filler(32)],
  ["mysql --password VALUE app", "hunter2hunter2"],
])("the secret in %s is known by its place", (frame, secret) => {
  expect(byShape(frame.replace("VALUE", secret))).toBe(frame.replace("VALUE", "[redacted]"));
});

test.each([
  "const token = readToken(request);",
  "max_token: 100000000",
  'password = "$DB_PASSWORD"',
  "a task-with-a-long-and-winding-name",
  "01a2ad8e-cc36-75d9-9b7a-f79b80aa848e at 4c38f0385ae23b9c843ae7241772d87a239ed65c",
  "http://localhost:8080/a@b",
  "SSH_KEY=/home/me/.ssh/id",
  "API_TOKEN=$FROM_THE_VAULT",
  "the --token argument",
])("%j is left alone", (text) => {
  expect(byShape(text)).toBe(text);
});

test("the values that the environment, the config and the stored keys hold are known, and no others", ({
  w,
}) => {
  w.write("~/.tiro/auth.json", JSON.stringify({ keys: { acme: "stored-one" } }));
  const env = { ACME_TOKEN: "from-the-env", ODD: "named-by-config", PWD: "some-folder", EDITOR: "my-editor" };
  const provider = { env_key: "ODD", http_headers: { "X-Team": "Bearer in-a-header" }, name: "plain-name" };
  const redact = redactorFor({
    env,
    tables: [{ model_providers: { provider } }],
    homes: [w.path("~/.tiro")],
  });

  expect(redact("stored-one from-the-env named-by-config in-a-header")).toBe(
    Array(4).fill("[redacted]").join(" "),
  );
  expect(redact("some-folder my-editor plain-name")).toBe("some-folder my-editor plain-name");
  expect(withoutSecretValues({ provider, max_tokens: 5, mcp: { env: { PIN: 1234 } } })).toEqual({
    provider: { ...provider, http_headers: { "X-Team": "[redacted]" } },
    max_tokens: 5,
    mcp: { env: { PIN: "[redacted]" } },
  });
});

test("a known secret is gone from any text, plain, in JSON or in a URL", () => {
  const secrets = fc.stringMatching(/^[A-Z][!-~]{8,30}$/);
  const property = fc.property(secrets, fc.string(), fc.string(), (secret, before, after) => {
    const redact = redactorFor({ env: { A_KEY: secret }, tables: [], homes: [] });
    for (const spelling of [
      secret,
      JSON.stringify(secret).slice(1, -1),
      String(new URLSearchParams({ secret })).slice(7),
    ])
      expect(redact(before + spelling + after)).not.toContain(spelling);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("what follows a flag for a secret in a list of arguments is one", () => {
  const server = { args: ["serve", "--api-key", "plainwords", "--port", "80"] };
  expect(withoutSecretValues(server).args).toEqual(["serve", "--api-key", "[redacted]", "--port", "80"]);
  expect(redactorFor({ env: {}, tables: [server], homes: [] })("serve plainwords")).toBe("serve [redacted]");
});
