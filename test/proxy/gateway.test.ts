import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  client,
  curl,
  exchange,
  head,
  listen,
  network,
  OTHER_PUBLIC,
  overSocks,
  PUBLIC,
  site,
  startProxy,
  until,
} from "./support.ts";

const YES = { isAllowed: true, reason: "the user said yes" };
const never = () => new Promise(() => {});

test("a name is not looked up before its question is answered", async () => {
  let answer: (ruling: object) => void;
  const proxy = await startProxy({
    to: await site(),
    ask: () =>
      new Promise((resolve) => {
        answer = resolve;
      }),
  });
  const result = curl(proxy, "http://NEW.test./");
  await until(() => answer);
  expect(proxy.asked).toEqual([{ host: "new.test", port: 80, protocol: "http" }]);
  expect(proxy.lookups).toEqual([]);
  answer(YES);
  expect((await result).stdout).toBe("hello");
  expect([proxy.lookups, proxy.rulings]).toEqual([["new.test"], []]);
});

test("a refusing answer reaches the client, and the name never reaches DNS", async () => {
  const proxy = await startProxy();
  expect((await curl(proxy, "http://data.new.test/")).stdout).toContain("data.new.test: the user said no");
  expect([proxy.lookups, proxy.rulings]).toEqual([[], []]);
});

test("a question that fails allows nothing", async () => {
  const proxy = await startProxy({ ask: () => Promise.reject(new Error("no terminal")) });
  expect((await curl(proxy, "http://new.test/")).stdout).toContain("no terminal");
  expect([proxy.lookups, proxy.dialled]).toEqual([[], []]);
});

test("a host that is denied while its question waits stays blocked", async () => {
  const proxy = await startProxy({
    ask() {
      proxy.network = network({ denied: ["new.test"] });
      return YES;
    },
  });
  expect((await curl(proxy, "http://new.test/")).stdout).toContain("the deny list has new.test");
});

test("a name that changes its address is dialled where it was checked, then blocked", async () => {
  const answers = [[PUBLIC], [OTHER_PUBLIC, "127.0.0.1"]];
  const proxy = await startProxy({ to: await site(), ask: () => YES, resolve: () => answers.shift() });
  const { stdout } = await curl(proxy, "http://rebind.test/1", "http://rebind.test/2");
  expect(stdout).toMatch(/^hello.*rebind.test: it resolves to 127.0.0.1, a local or private address\n$/);
  expect(proxy.dialled).toEqual([`${PUBLIC}:80`]);
});

test.each([
  ["fails", () => Promise.reject(new Error("ENOTFOUND"))],
  ["is empty", () => []],
  ["gives a name", () => ["other.test"]],
])("a lookup that %s blocks the host", async (_, resolve) => {
  const proxy = await startProxy({ allowed: ["a.test"], resolve });
  expect((await curl(proxy, "http://a.test/")).stdout).toContain("its name did not resolve");
  expect(proxy.dialled).toEqual([]);
});

test("a lookup that hangs blocks the host", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const proxy = await startProxy({ allowed: ["a.test"], resolve: never });
  const reply = exchange(proxy, head("CONNECT a.test:443"));
  await until(() => proxy.lookups.length > 0);
  vi.advanceTimersByTime(10_000);
  expect(await reply).toMatch(/^HTTP\/1.1 403 .*did not resolve/s);
});

test("each checked address is tried, and the first failure is reported", async () => {
  const down = [PUBLIC];
  const proxy = await startProxy({
    to: await site(),
    allowed: ["a.test"],
    resolve: () => [PUBLIC, OTHER_PUBLIC],
    dial: (address) => down.includes(address) && Promise.reject(new Error(`${address} is down`)),
  });
  expect((await curl(proxy, "http://a.test/")).stdout).toBe("hello");
  down.push(OTHER_PUBLIC);
  const { stdout } = await curl(proxy, "-w", "%{http_code}", "http://a.test/");
  expect(stdout).toContain(`could not reach a.test: ${PUBLIC} is down\n502`);
});

test("closing aborts questions, hangs up, and frees the listener for the next command", async () => {
  let signal: AbortSignal;
  const first = await startProxy({
    ask(_, given) {
      signal = given;
      return never();
    },
  });
  const waiting = client(first, head("CONNECT new.test:443"));
  await until(() => signal);
  first.close();
  expect([signal.aborted, await waiting.ended]).toEqual([true, ""]);

  const second = await startProxy({ listener: first.listener, to: await site(), allowed: ["new.test"] });
  expect((await curl(second, "http://new.test/")).stdout).toBe("hello");
  expect(first.asked).toHaveLength(1);
});

async function userProxy() {
  const [target, seen] = [await site(), []];
  const note = ({ method, url, headers }) => seen.push([method, url, headers["proxy-authorization"]]);
  const server = createServer((request, response) => {
    note(request);
    response.end("forwarded");
  });
  server.on("connect", (request, socket) => {
    note(request);
    if (request.url.startsWith("refused")) return socket.end("HTTP/1.1 407 No\r\n\r\n");
    if (request.url.startsWith("greeter")) return socket.end("HTTP/1.1 200 OK\r\n\r\nwelcome");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    target.server.emit("connection", socket);
  });
  const { port } = await listen(server);
  return { seen, target, env: { ALL_PROXY: `http://me:hunter2@127.0.0.1:${port}`, NO_PROXY: "direct.test" } };
}

test("allowed traffic is chained to the user's own proxy, with its login", async () => {
  const { seen, target, env } = await userProxy();
  const proxy = await startProxy({
    to: target,
    env,
    allowUpstreamProxy: true,
    allowed: ["*"],
    denied: ["no.test"],
  });
  expect((await curl(proxy, "http://a.test/x")).stdout).toBe("forwarded");
  expect((await curl(proxy, "-p", "http://b.test/")).stdout).toBe("hello");
  expect((await curl(proxy, ...overSocks(proxy), "http://c.test/")).stdout).toBe("hello");
  expect((await curl(proxy, "http://no.test/")).stdout).toContain("blocked");
  expect((await curl(proxy, "http://direct.test/")).stdout).toBe("hello");
  const login = `Basic ${btoa("me:hunter2")}`;
  expect(seen).toEqual([
    ["GET", "http://a.test/x", login],
    ["CONNECT", "b.test:80", login],
    ["CONNECT", "c.test:80", login],
  ]);
  expect(proxy.dialled).toEqual([`${PUBLIC}:80`]);
  expect(await exchange(proxy, head("CONNECT greeter.test:22"))).toMatch(/\r\n\r\nwelcome$/);
  expect(await exchange(proxy, head("CONNECT refused.test:443"))).toMatch(/502.*status 407\n$/s);
});

test("the user's proxy is left out unless allowed, and resolves alone only with local binding", async () => {
  const { seen, target, env } = await userProxy();
  const resolve = (name) => (name === "known.test" ? [PUBLIC] : []);
  const proxy = await startProxy({ to: target, env, resolve, allowed: ["*"] });
  expect((await curl(proxy, "http://known.test/")).stdout).toBe("hello");
  proxy.network = network({ allowed: ["*"], allowUpstreamProxy: true });
  expect((await curl(proxy, "http://inner.test/")).stdout).toContain("did not resolve");
  expect(seen).toEqual([]);
  proxy.network = network({ allowed: ["*"], allowUpstreamProxy: true, allowLocalBinding: true });
  expect((await curl(proxy, "http://inner.test/")).stdout).toBe("forwarded");
});

test("a user's proxy that cannot be used is named, and not passed by", async () => {
  const env = { ALL_PROXY: "socks5://me:hunter2@proxy.test" };
  const proxy = await startProxy({ env, allowUpstreamProxy: true, allowed: ["*"] });
  expect((await curl(proxy, "http://a.test/")).stdout).toMatch(/ALL_PROXY names no HTTP or HTTPS proxy\n$/);
  expect(proxy.dialled).toEqual([]);
});
