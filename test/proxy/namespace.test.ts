import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { NamespaceListeners } from "../../src/sandbox/linux/namespace-listeners.ts";
import { NetworkNamespace } from "../../src/sandbox/linux/network-namespace.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { exchange, run, site, startProxy } from "./support.ts";

const which = (program) => execFileSync("sh", ["-c", 'command -v "$0"', program]).toString().trim();

function openListeners(joinCommand) {
  const listeners = new NamespaceListeners(joinCommand);
  onTestFinished(() => listeners.close());
  return listeners;
}

sandboxTest("in a namespace, the proxy is the only way out, and loopback is the sandbox's own", async () => {
  const namespace = await NetworkNamespace.create({
    bwrap: which("bwrap"),
    bash: which("bash"),
    nsenter: which("nsenter"),
  });
  onTestFinished(() => namespace.close());
  const join = namespace.joinCommand(true);
  const { listener } = await openListeners(join).take();
  const to = await site();
  const proxy = await startProxy({ listener, to, allowed: ["a.test", "localhost"] });
  const sandbox = [...join, "bwrap", "--unshare-user", "--ro-bind", "/", "/", "--dev", "/dev"];
  const fetch = (url) => run(proxy, [...sandbox, "curl", "-q", "-s", url]);

  expect((await fetch("http://a.test/")).stdout).toBe("hello");
  expect((await fetch("http://b.test/")).stdout).toContain("blocked");
  expect((await fetch(`http://localhost:${to.port}/`)).stdout).toBe("hello");
  await fetch(`http://127.0.0.1:${to.port}/`);
  expect(to.requests.map(({ headers }) => headers.host)).toEqual(["a.test", `localhost:${to.port}`]);

  const script = `require("http").createServer((_, response) => response.end("dev"))
    .listen(3000, "127.0.0.1", () => console.log("up"))`;
  const devServer = spawn(join[0], [...join.slice(1), process.execPath, "-e", script], { env: {} });
  onTestFinished(() => void devServer.kill());
  await once(devServer.stdout, "data");
  expect((await fetch("http://127.0.0.1:3000/")).stdout).toBe("dev");
});

test("each taker gets a listener of its own, over several batches", async () => {
  const listeners = openListeners([]);
  const taken = await Promise.all(Array.from({ length: 40 }, () => listeners.take()));
  expect(new Set(taken.map(({ listener }) => listener.address().port)).size).toBe(40);
  listeners.close();
  expect(taken.filter(({ listener }) => listener.listening)).toEqual([]);
  await expect(listeners.take()).rejects.toThrow("closed");
});

test("a released listener refuses connections, and is reused once and last", async () => {
  const listeners = openListeners([]);
  const first = await listeners.take();
  first.release();
  first.release();
  expect(await exchange(first.listener.address(), "anyone?")).toBe("");

  const next = [];
  for (let count = 0; count < 17; count++) next.push((await listeners.take()).listener);
  expect([next.indexOf(first.listener), next.lastIndexOf(first.listener)]).toEqual([15, 15]);
  first.listener.on("connection", (socket) => socket.end("served"));
  expect(await exchange(first.listener.address())).toBe("served");
});

test.for([
  [["/missing/nsenter"], "ENOENT"],
  [["/bin/sh", "-c", "echo cannot join >&2; exit 1"], "cannot join"],
])("a namespace that cannot be joined by %j is reported", async ([joinCommand, cause]) => {
  await expect(openListeners(joinCommand).take()).rejects.toThrow(cause);
});

test("closing ends a wait for a listener", async () => {
  const listeners = openListeners([]);
  const taking = listeners.take();
  listeners.close();
  await expect(taking).rejects.toThrow("network");
});
