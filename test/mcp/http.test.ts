import { once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { expect, test } from "vitest";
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
