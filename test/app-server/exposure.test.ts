import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { connectClient } from "../../src/frontends/app-server/remote-client.ts";
import { openClient } from "../support/engine.ts";
import { sandboxTest } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { newWorld } from "./support.ts";

async function startListener(w, ...args) {
  const run = w.start(["app-server", "--listen", ...args]);
  await until(() => run.stderr.includes("Clients need"));
  return Object.assign(run, { url: new URL(/Listening on (\S+)/.exec(run.stderr)[1]) });
}

test("the home's token goes to a live server of that home, and not to whoever has its port next", async () => {
  const w = newWorld();
  const run = await startListener(w, "ws://127.0.0.1:0");
  await (await connectClient(`ws://localhost:${run.url.port}`, undefined, w.env)).close();
  expect(run.stderr).not.toContain("warning");
  run.child.kill("SIGKILL");
  await run.done;

  const shown = [];
  const stranger = createServer((request, response) => {
    shown.push(request.headers.authorization);
    response.writeHead(401).end();
  });
  onTestFinished(() => void stranger.close());
  await once(stranger.listen(Number(run.url.port), "127.0.0.1"), "listening");
  await expect(connectClient(run.url.href, undefined, w.env)).rejects.toThrow("needs its token");
  expect(shown).toEqual([undefined]);
});

test("a socket in a project needs a token, and a token in the open draws a warning", async () => {
  const w = newWorld();
  const refused = await w.run(["app-server", "--listen", "unix://s"]);
  expect(refused.stderr).toContain("could connect to that socket");
  expect(w.exists("s")).toBe(false);

  const flags = ["--ws-auth", "capability-token", "--ws-token-file", w.write("~/token", "secret")];
  const run = await startListener(w, "unix://s", ...flags);
  expect(run.stderr).toContain("Sandboxed commands can read that file, except those of this server");
  await expect(connectClient(run.url.href, undefined, w.env)).rejects.toThrow("needs its token");
});

sandboxTest("the server's commands can neither read its token nor replace it", async ({ w }) => {
  const attempts = "cat keys/token beside; echo mine > keys/token; rm keys/token; mv keys moved";
  const { requests } = await w.model([shell(attempts), say("Done.")]);
  w.write("beside", "in-the-open");
  const file = w.write("keys/token", "opens-the-server");
  const run = await startListener(w, "ws://127.0.0.1:0", "--ws-token-file", file);
  const remote = await connectClient(run.url.href, "opens-the-server", w.env);
  const config = { flags: { sandbox_mode: "workspace-write", approval_policy: "never" }, secretFiles: [] };
  const client = await openClient(w, config, {}, remote);
  await client.run("go");
  await client.close();
  await remote.close();

  expect(requests.at(-1).text).toContain("in-the-open");
  expect(requests.at(-1).text).not.toContain("opens-the-server");
  expect(w.read("keys/token")).toBe("opens-the-server");
});
