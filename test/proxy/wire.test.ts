import { once } from "node:events";
import { createServer } from "node:net";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  client,
  curl,
  echoServer,
  exchange,
  head,
  listen,
  PUBLIC,
  site,
  socksRequest,
  startProxy,
  statuses,
  until,
} from "./support.ts";

const CLOSE = "Connection: close";
const TUNNEL_OPEN = "HTTP/1.1 200 Connection Established\r\n\r\n";
const SOCKS_OPEN = "\x05\0\x05\0\0\x01\0\0\0\0\0\0";
const TUNNELS = [
  ["CONNECT", Buffer.from(head("CONNECT a.test:22")), TUNNEL_OPEN],
  ["SOCKS5", socksRequest("a.test", 22), SOCKS_OPEN],
];

const proxyTo = async (server) => startProxy({ to: await server, allowed: ["a.test"] });

test("each request on a kept-alive connection is ruled on by itself", async () => {
  const to = await site();
  const requests = [
    head("GET http://a.test/1"),
    `${head("POST http://b.test/2", "Content-Length: 200000")}${"x".repeat(200_000)}`,
    head("GET http://a.test/3", CLOSE),
  ];
  expect(statuses(await exchange(await proxyTo(to), requests.join("")))).toEqual([200, 403, 200]);
  expect(to.requests.map(({ url }) => url)).toEqual(["/1", "/3"]);
});

test("Host is the target's, and hop-by-hop headers stop at the proxy", async () => {
  const to = await site();
  const hopByHop = [
    "Connection: close, X-Hop",
    "X-Hop: 1",
    "Proxy-Authorization: x",
    "Upgrade: h2c",
    "TE: gzip",
  ];
  await exchange(await proxyTo(to), head("GET http://a.test?q", "Host: b.test", "X-Kept: 1", ...hopByHop));
  expect(to.requests[0].url).toBe("/?q");
  expect(to.requests[0].headers).toEqual({ host: "a.test", "x-kept": "1", connection: "close" });
});

test("a body keeps its length even if Connection names that header", async () => {
  const to = await site();
  const body = head("POST /second", "Host: b.test");
  const first = head(
    "GET http://a.test/",
    `Content-Length: ${body.length}`,
    "Connection: close, content-length",
  );
  await exchange(await proxyTo(to), first + body);
  expect(to.requests).toMatchObject([{ method: "GET", body }]);
});

test.each([
  [head("GET /", "Host: a.test", CLOSE), 400],
  [head("GET https://a.test/", CLOSE), 400],
  [head("POST http://a.test/", "Content-Length: 1", "Transfer-Encoding: chunked"), 400],
  [head("GET http://a.test@b.test/", CLOSE), 403],
  [head("GET http://a.test:0/", CLOSE), 403],
  [head("CONNECT a.test:65536"), 403],
  [head("CONNECT a..test:443"), 403],
])("%j gets %i", async (request, status) => {
  const proxy = await startProxy({ allowed: ["*"] });
  expect(statuses(await exchange(proxy, request))).toEqual([status]);
  expect(proxy.lookups).toEqual([]);
});

test("an oversized head goes no further", async () => {
  const proxy = await startProxy({ allowed: ["*"] });
  expect(statuses(await exchange(proxy, head("GET http://a.test/", `X: ${"x".repeat(66_000)}`)))).toEqual([
    431,
  ]);
  expect(proxy.rulings).toEqual([]);
});

test.each([
  ["a login as the only method", Buffer.of(5, 1, 2), "\x05\xff"],
  ["BIND", socksRequest("a.test", 80, 2), "\x05\0\x05\x07"],
  ["UDP", socksRequest("a.test", 80, 3), "\x05\0\x05\x07"],
  ["an unknown kind of address", Buffer.of(5, 1, 0, 5, 1, 0, 9), "\x05\0\x05\x08"],
  ["an empty name", socksRequest("", 80), "\x05\0\x05\x02"],
])("SOCKS5 refuses %s", async (_, request, start) => {
  expect((await exchange(await startProxy({ allowed: ["*"] }), request)).slice(0, 4)).toBe(start);
});

test("SOCKS5 addresses are ruled on in their one spelling, and a bad name is made printable", async () => {
  const proxy = await startProxy({ denied: ["*"] });
  const ipv4 = PUBLIC.split(".").map(Number);
  await exchange(proxy, Buffer.of(5, 1, 0, 5, 1, 0, 1, ...ipv4, 0, 80));
  await exchange(proxy, Buffer.of(5, 1, 0, 5, 1, 0, 4, ...Array(10).fill(0), 255, 255, ...ipv4, 0, 80));
  await exchange(proxy, socksRequest("a\x1b[2J\n", 80));
  expect(proxy.rulings.map(({ host }) => host)).toEqual([PUBLIC, PUBLIC, '"a?[2J?"']);
});

test.each(TUNNELS)(
  "%s keeps early bytes, and answers after the client's half-close",
  async (_, opening, opened) => {
    const { socket, ended } = client(await proxyTo(echoServer()));
    const data = "x".repeat(1_000_000);
    socket.end(Buffer.concat([opening, Buffer.from(data)]));
    expect((await ended) === opened + data).toBe(true);
  },
);

test.each(TUNNELS)(
  "%s opens byte by byte, and carries on after the server's half-close",
  async (_, opening, opened) => {
    const to = await listen(createServer({ allowHalfOpen: true }, (socket) => socket.end("bye")));
    const { socket, ended } = client(await proxyTo(to));
    for (const byte of opening)
      await new Promise((resolve) => socket.write(Buffer.of(byte), () => setImmediate(resolve)));
    expect(await ended).toBe(`${opened}bye`);
    socket.end("late");
    expect(`${await to.sockets[0].toArray()}`).toBe("late");
  },
);

test.each([...TUNNELS, ["HTTP", head("GET http://a.test/")]])(
  "%s holds a fast server back for a slow client",
  async (_, opening) => {
    const total = 256 * 2 ** 20;
    const to = await listen(createServer());
    const { socket } = client(await proxyTo(to), opening);
    socket.pause();
    await until(() => to.sockets[0]);
    const [server] = to.sockets;
    server.write("HTTP/1.1 200 OK\r\n\r\n");
    const block = Buffer.alloc(2 ** 16);
    // Without backpressure every turn of the event loop would take a block.
    for (let turn = 0; turn < total / block.length; turn++) {
      if (!server.writableNeedDrain) server.write(block);
      await new Promise(setImmediate);
    }
    expect(server.bytesWritten).toBeLessThan(total / 4);
    socket.destroy();
    await until(() => server.destroyed);
  },
);

test.each([
  ["", "502"],
  ["nonsense\r\n\r\n", "502"],
  ["HTTP/1.1 000 Zero\r\n\r\n", "502"],
  ["HTTP/1.1 200 \x01\r\n\r\n", "502"],
  ["HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n", "502"],
  ["HTTP/1.0 200 OK\r\n\r\nto the end", "to the end200"],
])("a server that answers %j gives the client %s", async (reply, ending) => {
  const proxy = await proxyTo(listen(createServer((socket) => socket.once("data", () => socket.end(reply)))));
  const { status, stdout } = await curl(proxy, "-w", "%{http_code}", "http://a.test/");
  expect([status, stdout.slice(-ending.length)]).toEqual([0, ending]);
});

test("a response that is cut short does not look whole", async () => {
  const reply = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n";
  const proxy = await proxyTo(listen(createServer((socket) => socket.once("data", () => socket.end(reply)))));
  expect((await curl(proxy, "http://a.test/")).status).not.toBe(0);
});

test("closing ends both sides of an open tunnel", async () => {
  const to = await echoServer();
  const proxy = await proxyTo(to);
  const tunnel = client(proxy, `${head("CONNECT a.test:22")}ping`);
  await until(() => tunnel.text().endsWith("ping"));
  proxy.close();
  await once(to.sockets[0], "close");
  expect(await tunnel.ended).toBe(`${TUNNEL_OPEN}ping`);
});

test("an unfinished handshake is dropped in time, and an open tunnel is not", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const proxy = await proxyTo(echoServer());
  const [tunnel, idle] = [
    client(proxy, head("CONNECT a.test:22")),
    client(proxy, head("GET http://b.test/")),
  ];
  await until(() => tunnel.text() && idle.text());
  const slow = ["", "GET http://a.test/ HT", "\x05\x02\0"].map((start) => client(proxy, start));
  await until(() => vi.getTimerCount() === slow.length + 1);
  vi.advanceTimersByTime(30_000);
  await Promise.all([idle, ...slow].map(({ ended }) => ended));
  tunnel.socket.end("alive");
  expect(await tunnel.ended).toBe(`${TUNNEL_OPEN}alive`);
});

test("connections beyond the limit are dropped until one ends", async () => {
  const proxy = await proxyTo(site());
  const accepted = [];
  proxy.listener.on("connection", (socket) => accepted.push(socket));
  for (let count = 0; count < 512; count++) await once(client(proxy).socket, "connect");
  const request = head("GET http://a.test/", CLOSE);
  expect(await exchange(proxy, request)).toBe("");
  await once(accepted[0].destroy(), "close");
  expect(statuses(await exchange(proxy, request))).toEqual([200]);
});

test("no damaged input crashes the proxy, leaves a connection open or reaches an unlisted host", async () => {
  const proxy = await proxyTo(site());
  const accepted = [];
  proxy.listener.on("connection", (socket) => accepted.push(socket));
  const message = fc.constantFrom(
    ...TUNNELS.map(([, opening]) => opening),
    head("GET http://a.test/", "Host: a.test", "Connection: upgrade", "Upgrade: x"),
    `${head("POST http://a.test/", "Transfer-Encoding: chunked", "Trailer: X")}1\r\nx\r\n0\r\nX: 1\r\n\r\n`,
    `${head("PUT http://b.test/", "Content-Length: 2", "Expect: 100-continue")}xx`,
  );
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  const input = fc.tuple(fc.array(message, { minLength: 1, maxLength: 3 }), damage, fc.nat(300), fc.nat(8));
  const inputs = fc.sample(input, { seed: 3, numRuns: 1500 });

  for (const [messages, changes, length, patience] of inputs) {
    const bytes = Buffer.concat(messages.map((each) => Buffer.from(each)));
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    const { socket, ended } = client(proxy, bytes.subarray(0, length));
    await once(socket, "connect");
    for (let turn = 0; turn < patience; turn++) await new Promise(setImmediate);
    if (length % 3 === 0) socket.resetAndDestroy();
    else socket.end();
    await ended;
  }
  await until(() => accepted.every((socket) => socket.destroyed));
  expect(new Set(proxy.lookups)).toEqual(new Set(["a.test"]));
  expect((await curl(proxy, "http://a.test/")).stdout).toBe("hello");
});
