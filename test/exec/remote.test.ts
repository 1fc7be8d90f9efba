import { expect, onTestFinished } from "vitest";
import { parseAddress } from "../../src/frontends/app-server/transport/address.ts";
import { listen } from "../../src/frontends/app-server/transport/listen.ts";
import { hang } from "../agents/support.ts";
import { openServer } from "../app-server/support.ts";
import { test } from "../support/fixtures.ts";
import { patch, say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** A server with a home of its own, and the flags that lead to it. */
async function serve(w, script, options) {
  const { w: there, server, ...rest } = await openServer(script, options);
  // A run that missed the server would find this provider, and no other.
  const own = await w.model([]);
  const listener = await listen(server, parseAddress("ws://127.0.0.1:0", {}), { admits: () => true });
  onTestFinished(() => listener.close());
  const flags = ["--remote", listener.url, "--remote-auth-token-env", "MOCK_KEY", "-C", there.cwd, "--json"];
  return { ...rest, there, server, own, flags };
}

test("the turn runs in the server, with this machine's files as input and output", async ({ w }) => {
  const { there, model, own, flags } = await serve(w, [patch("*** Add File: made", "+a"), say("Made.")]);
  w.write("pixel.png", Buffer.from(PIXEL, "base64"));
  const run = await w.run(["exec", "go", ...flags, "-s", "workspace-write", "-o", "out", "-i", "pixel.png"]);
  expect([run.code, w.read("out"), there.read("made")]).toEqual([0, "Made.", "a\n"]);
  expect(model.requests[0].text).toContain(PIXEL);
  expect([own.requests, w.rollouts(), there.rollouts().length]).toEqual([[], [], 1]);
});

test("on a thread that another client opened, an approval is declined", async ({ w }) => {
  const { there, client, model, flags } = await serve(w, [patch("*** Add File: made", "+a")]);
  const id = await client.startThread({ approvalPolicy: "untrusted" });
  const run = await w.run(["exec", "resume", id, "go", ...flags]);
  expect([run.code, there.exists("made")]).toEqual([0, false]);
  expect(model.requests[1].output).toContain("nobody is there to answer");
});

test("a lost connection is a failure, and leaves no final message", async ({ w }) => {
  const { server, model, flags } = await serve(w, [hang]);
  const links = [];
  const connect = server.connect.bind(server);
  server.connect = (link) => links.push(link) && connect(link);
  const run = w.start(["exec", "go", ...flags, "-o", "out"]);
  await until(() => model.requests.length === 1 && run.stdout.includes("turn.started"));
  links[0].drop();
  const { code, events } = await run.done;
  expect([code, events.at(-1).type, w.exists("out")]).toEqual([1, "turn.failed", false]);
});
