import { once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { isAlive } from "../remote/support.ts";
import { engineOf } from "../support/engine.ts";
import { until } from "../support/world.mjs";
import { startGuardedServer } from "./guarded-server.ts";
import { newWorld, openThread } from "./support.ts";

async function guardedThread(settings = "") {
  const w = newWorld();
  const server = await startGuardedServer(w);
  const thread = await openThread(w, [], {
    tables: `[mcp_servers.wiki]\nurl = "${server.url}"\n${settings}`,
  });
  return { w, server, thread, use: (tool) => useTool(thread, tool) };
}

function useTool({ thread }, tool) {
  return thread.request("callMcpTool", { server: "wiki", tool }).then(
    ({ content }) => content[0].text,
    ({ message }) => message,
  );
}

async function startLogin(w, options = {}) {
  const engine = engineOf(w);
  const { loginId, authorizationUrl } = await engine.request("startMcpLogin", {
    config: { cwd: w.cwd },
    name: "wiki",
    ...options,
  });
  return { url: new URL(authorizationUrl), finish: () => engine.request("finishMcpLogin", { loginId }) };
}

async function logIn(w, options) {
  const { url, finish } = await startLogin(w, options);
  await fetch(url);
  await finish();
}

test("a token and headers go through the user's proxy, stay out of errors, and survive a lost session", async () => {
  const w = newWorld();
  const server = await startGuardedServer(w);
  server.tokens.add("static-token");
  Object.assign(w.env, { HTTP_PROXY: new URL(server.url).origin, WIKI_TOKEN: "static-token", TEAM: "blue" });
  const tables = `[mcp_servers.wiki]\nurl = "http://wiki.test/mcp"\nbearer_token_env_var = "WIKI_TOKEN"
http_headers.X-Fixed = "1"\nenv_http_headers = { X-Team = "TEAM", X-Absent = "UNSET" }`;
  const thread = await openThread(w, [], { tables });

  expect(await useTool(thread, "view")).toBe("ran view");
  expect(server.requests[0]).toMatchObject({
    url: "http://wiki.test/mcp",
    headers: { "x-fixed": "1", "x-team": "blue" },
  });
  expect(await useTool(thread, "leak")).toMatch(/HTTP 500.*Bearer \*\*\*/);
  server.sessions.clear();
  expect(await useTool(thread, "view")).toBe("ran view");
  server.tokens.clear();
  expect(await useTool(thread, "view")).toContain("HTTP 401. Check its token");
});

test("a login is asked for, used, refreshed, widened and at last asked for again", async () => {
  const { w, server, use } = await guardedThread();
  expect(await use("view")).toContain("it needs a login. Run `tiro mcp login wiki`");
  await logIn(w);
  expect(await use("view")).toBe("ran view");
  const [file] = fs.readdirSync(w.path("~/.tiro/mcp/logins"));
  expect(fs.statSync(w.path(`~/.tiro/mcp/logins/${file}`)).mode & 0o777).toBe(0o600);

  server.tokens.clear();
  expect(await Promise.all([use("view"), use("view")])).toEqual(["ran view", "ran view"]);

  expect(await use("edit")).toContain("Run `tiro mcp login wiki --scopes write`");
  await logIn(w, { scopes: ["write"] });
  expect(server.scope).toBe("read write");
  expect(await use("edit")).toBe("ran edit");

  server.tokens.clear();
  server.refreshToken = "revoked";
  expect(await use("view")).toContain("it needs a login");
  expect(
    w
      .rollouts()
      .map((path) => w.read(path))
      .join(),
  ).not.toContain("-token-");
});

test("a login ignores an answer with another state, and says why it was refused", async () => {
  const { w } = await guardedThread('oauth.client_id = "mine"');
  const { url, finish } = await startLogin(w);
  const callback = url.searchParams.get("redirect_uri");
  expect(url.searchParams.get("client_id")).toBe("mine");
  expect((await fetch(`${callback}?code=granted&state=other`)).status).toBe(400);
  await fetch(`${callback}?error=access_denied&state=${url.searchParams.get("state")}`);
  await expect(finish()).rejects.toThrow("The login to wiki failed: access was not granted (access_denied).");
  expect(w.exists("~/.tiro/mcp/logins")).toBe(false);
});

test("the end of a login closes a connection that the browser opened in advance", async () => {
  const { w } = await guardedThread();
  const { url, finish } = await startLogin(w);
  const spare = connect(Number(new URL(url.searchParams.get("redirect_uri")).port), "127.0.0.1");
  const closed = new Promise((done) => spare.on("error", () => {}).on("close", done));
  await once(spare, "connect");
  await fetch(url);
  await finish();
  await closed;
  expect(spare.destroyed).toBe(true);
});

test("a login that cannot send a header says whose it is", async () => {
  const { w } = await guardedThread('http_headers."Bad Name" = "1"');
  await expect(startLogin(w)).rejects.toThrow('The login to wiki failed: its header "Bad Name"');
});

test("tiro mcp login takes a pasted address, and logout removes the login", async () => {
  const { w, use } = await guardedThread();
  const run = w.start(["mcp", "login", "wiki", "--no-browser"], { input: null });
  await until(() => run.stdout.includes("paste"));
  const response = await fetch(/^http\S+$/m.exec(run.stdout)[0], { redirect: "manual" });
  run.child.stdin.write(`nonsense\n${response.headers.get("location")}\n`);
  expect(await run.done).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("does not belong to this login"),
  });
  expect(await use("view")).toBe("ran view");

  expect((await w.run(["mcp", "logout", "wiki"])).stdout).toBe("Removed the login to 'wiki'.\n");
  expect(await use("view")).toContain("it needs a login");
});

const helper = (script) => `http_headers_helper = ${JSON.stringify(script)}`;

test("a helper gives the headers, from the home folder, and runs again once they are refused", async () => {
  const w = newWorld();
  const server = await startGuardedServer(w);
  w.env.TEAM = "blue";
  const script = `echo >> runs; printf '{"Authorization":"Bearer %s","X-Seen":"%s/%s"}' "$(cat token)" "$TEAM" "$MOCK_KEY"`;
  function rotate(token) {
    w.write("~/token", token);
    server.tokens.clear();
    server.tokens.add(token);
  }
  rotate("first-token");
  const tables = `[mcp_servers.wiki]\nurl = "${server.url}"\n${helper(script)}\nhttp_headers_helper_env_vars = ["TEAM"]`;
  const thread = await openThread(w, [], { tables });

  expect(await useTool(thread, "view")).toBe("ran view");
  expect(server.requests[0].headers["x-seen"]).toBe("blue/");
  rotate("second-token");
  expect(await Promise.all([useTool(thread, "view"), useTool(thread, "view")])).toEqual([
    "ran view",
    "ran view",
  ]);
  expect(w.read("~/runs")).toBe("\n\n");
  expect(await useTool(thread, "leak")).toMatch(/HTTP 500.*Bearer \*\*\*/);
});

test.for([
  ["echo secret-words; echo secret-words >&2; exit 3", "ended with 3"],
  ["echo secret-words", "did not print one JSON object of strings"],
  ["yes secret-words | head -c 70000", "printed more than 64 KiB"],
  [`echo '{"Host":"secret-words"}'`, "cannot set the header host"],
  [`printf %s '{"X-A":"secret-words\\n"}'`, "a character that HTTP does not allow"],
])("the helper `%s` sends nothing, and its fault is told without its words", async ([script, fault]) => {
  const { server, use } = await guardedThread(helper(script));
  const message = await use("view");
  expect([message.includes("secret-words"), message, server.requests]).toEqual([
    false,
    expect.stringContaining(fault),
    [],
  ]);
});

test("a helper that fails leaves no process behind", async () => {
  const { w, use } = await guardedThread(helper("sleep 600 >/dev/null & echo $! > pid; exit 3"));
  expect(await use("view")).toContain("ended with 3");
  await until(() => !isAlive(Number(w.read("~/pid"))));
});

test("a project's helper is refused if commands can write its script", async () => {
  const w = newWorld();
  const { url } = await startGuardedServer(w);
  const script = w.write("my tools/headers", `touch ${w.path("~/ran")}`);
  w.write(".codex/config.toml", `[mcp_servers.wiki]\n${helper(`sh "${script}"`)}`);
  const thread = await openThread(w, [], { tables: `[mcp_servers.wiki]\nurl = "${url}"` });
  expect(await useTool(thread, "view")).toContain(`sandboxed commands can change ${script}`);
  expect(w.exists("~/ran")).toBe(false);
});
