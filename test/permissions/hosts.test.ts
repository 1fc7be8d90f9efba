// The proxy as a thread uses it: real curl in the real sandbox, and a server of the test's own on loopback.
import { createServer } from "node:http";
import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";

const fetchOf = (...urls) => shell(`curl -sS ${urls.join(" ")}`, { yield_time_ms: 30000 });
const ofType = (type) => (request) => request.choices.find((choice) => choice.type === type);

/**
 * Starts a server that stands for the outside. It is also the user's upstream proxy, so that made-up names reach
 * it with no lookup.
 */
async function outside(w, domains = '"listed.test" = "allow"') {
  const server = createServer((request, response) => response.end(`served ${request.headers.host}\n`));
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  w.defer(() => server.close());
  const { port } = server.address();
  w.env.HTTP_PROXY = `http://127.0.0.1:${port}`;
  const tables = [
    '[permissions.dev]\nextends = ":workspace"',
    "[permissions.dev.network]\nenabled = true\nallow_local_binding = true",
    `[permissions.dev.network.domains]\n${domains}`,
  ];
  return { port, config: { top: 'default_permissions = "dev"', tables: tables.join("\n") } };
}

test("with nobody to ask, a listed host is reached, others are refused, and there is no way around", async ({
  w,
}) => {
  const { port, config } = await outside(w, '"**.listed.test" = "allow"\n"no.listed.test" = "deny"');
  const direct = shell(`curl -sS --noproxy '*' http://127.0.0.1:${port}/`);
  const hosts = ["listed.test", "no.listed.test", "other.test"];
  const model = await w.model([...hosts.map((host) => fetchOf(`http://${host}/`)), direct], config);
  await w.run(["exec", "go"]);

  const [listed, denied, unlisted, around] = model.requests[4].outputs;
  expect(listed).toContain("served listed.test");
  expect(denied).toMatch(/Sandbox: the proxy refused no\.listed\.test \(the deny list/);
  expect(unlisted).toMatch(/Sandbox: the proxy refused other\.test .*nobody is there to ask/);
  expect(around).toMatch(/exited with code 7/);
  const rulings = w.decisions().filter(({ kind }) => kind === "host");
  expect(rulings.map(({ outcome }) => outcome)).toEqual(["allowed", "forbidden", "asked", "declined"]);
  expect(rulings[1].source).toMatch(/config\.toml:\d+$/);
});

test("`tiro sandbox` holds a command to the same lists and rules", async ({ w }) => {
  const { config } = await outside(w);
  await w.model([], config);
  w.write("~/.tiro/rules/hosts.rules", 'network_rule("ruled.test", "http", "allow")');
  const urls = ["listed", "ruled", "other"].map((name) => `http://${name}.test/`);
  const { stdout } = await w.run(["sandbox", "--", "curl", "-sS", ...urls]);

  expect(stdout).toMatch(/^served listed\.test\nserved ruled\.test\n.*other\.test.*nobody is there to ask/);
});

test.for([
  ["once", 2],
  ["thread", 1],
])("a host approved %s is asked about %i times for two commands", async ([scope, questions], { w }) => {
  const { config } = await outside(w);
  const twice = () => fetchOf("http://other.test/a", "http://other.test/b");
  const model = await w.model([twice(), twice()], config);
  const requests = await (await openClient(w)).turn(({ choices }) =>
    choices.find((choice) => choice.scope === scope),
  );
  expect(requests.map(({ summary }) => summary)).toEqual(
    Array(questions).fill("Connect to other.test:80 (http)"),
  );
  expect(model.requests[2].outputs.join().match(/served other/g)).toHaveLength(4);
});

test.for([
  ["alwaysAllowHost", /served other\.test/],
  ["alwaysBlockHost", /the deny list has other\.test/],
])("%s holds in a later thread", async ([type, result], { w }) => {
  const { config } = await outside(w);
  const model = await w.model(
    [fetchOf("http://other.test/"), say("one"), fetchOf("http://other.test/")],
    config,
  );
  expect(await (await openClient(w)).turn(ofType(type))).toHaveLength(1);
  expect(await (await openClient(w)).turn()).toEqual([]);
  expect(model.requests[3].output).toMatch(result);
});

test("a prompt rule asks about a listed host, and under never refuses it", async ({ w }) => {
  const { config } = await outside(w);
  w.write("~/.codex/rules/a.rules", 'network_rule(host="listed.test", protocol="http", decision="prompt")');
  const model = await w.model(
    [fetchOf("http://listed.test/"), say("one"), fetchOf("http://listed.test/")],
    config,
  );
  expect(await (await openClient(w)).turn()).toHaveLength(1);
  expect(await (await openClient(w, { flags: { approval_policy: "never" } })).turn()).toEqual([]);
  expect([model.requests[1].output, model.requests[3].output]).toEqual([
    expect.stringContaining("served listed.test"),
    expect.stringContaining("a rule asks about the host"),
  ]);
});

test("a rule that denies a host warns when no proxy is there to enforce it", async ({ w }) => {
  w.write("~/.codex/rules/a.rules", 'network_rule(host="a.test", protocol="http", decision="deny")');
  const { stderr } = await w.turn([say("ok")], {
    tables: "[sandbox_workspace_write]\nnetwork_access = true",
  });
  expect(stderr).toMatch(/a\.rules:1: network rules have no effect/);
});

test("a question that its command does not wait for is withdrawn, recorded and told to the model", async ({
  w,
}) => {
  const { config } = await outside(w);
  const model = await w.model(
    [shell("curl -s http://other.test/ & until [ -e stop ]; do sleep 0.02; done", { yield_time_ms: 30000 })],
    config,
  );
  const client = await openClient(w);
  client.send("go");
  await client.next("approvalRequested");
  w.write("stop", "");
  await client.next("approvalResolved");
  await client.next("turnCompleted");
  expect(model.requests[1].output).toContain("ended before an answer came");
  expect(
    w
      .decisions()
      .filter(({ kind }) => kind === "host")
      .map(({ outcome }) => outcome),
  ).toEqual(["asked", "declined"]);
});
