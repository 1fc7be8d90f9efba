// A proxy whose outside world is this process: names resolve from a table, and every dial ends on loopback.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { serveProxy } from "../../src/sandbox/proxy/proxy.ts";

/** These count as public, and are only ever handed to the stand-in dial. */
export const PUBLIC = "93.184.216.34";
export const OTHER_PUBLIC = "93.184.216.35";

export function network({ allowed = [], denied = [], ...settings } = {}) {
  const listed = (patterns, file) =>
    patterns.map((pattern, at) => ({ pattern, source: `${file}:${at + 1}` }));
  return {
    allowed: listed(allowed, "allow.toml"),
    denied: listed(denied, "deny.toml"),
    allowLocalBinding: false,
    mode: "full",
    allowUpstreamProxy: false,
    socks5: true,
    mayAsk: true,
    allowAllUnixSockets: false,
    ...settings,
  };
}

export async function listen(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { server, sockets, port: server.address().port };
}

/** An HTTP server that records each request and answers "hello". */
export async function site() {
  const requests = [];
  const server = createHttpServer(async (request, response) => {
    const body = await readAll(request);
    requests.push({ method: request.method, url: request.url, headers: { ...request.headers }, body });
    response.end("hello");
  });
  return { ...(await listen(server)), requests };
}

export function echoServer() {
  return listen(createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)));
}

/** `to` is the test's server, at which every dial ends. */
export async function startProxy({ to, ask, resolve, dial, env = {}, listener, ...settings } = {}) {
  const proxy = { network: network(settings), asked: [], rulings: [], lookups: [], dialled: [] };
  const server = listener ?? (await listen(createServer())).server;
  const policy = {
    network: () => proxy.network,
    async askAbout(destination, signal) {
      proxy.asked.push(destination);
      return ask ? ask(destination, signal) : { isAllowed: false, reason: "the user said no" };
    },
    onRuling: (destination, ruling) => proxy.rulings.push({ ...destination, ...ruling }),
  };
  const served = serveProxy(server, policy, {
    env,
    async resolve(name) {
      proxy.lookups.push(name);
      return resolve ? resolve(name) : [PUBLIC];
    },
    async dial(address, port) {
      proxy.dialled.push(`${address}:${port}`);
      await dial?.(address);
      const socket = connect(to.port, "127.0.0.1");
      await once(socket, "connect");
      return socket;
    },
  });
  onTestFinished(served.close);
  return Object.assign(proxy, served, { listener: server, port: server.address().port });
}

/** Runs a real client with no environment but the proxy's. */
export function run(proxy, [program, ...args], { env = {}, cwd = "/" } = {}) {
  const options = { cwd, env: { PATH: process.env.PATH, ...proxy.variables, ...env } };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export function curl(proxy, ...args) {
  return run(proxy, ["curl", "-q", "-sS", ...args]);
}

export function overSocks(proxy) {
  return ["--proxy", `socks5h://127.0.0.1:${proxy.port}`];
}

/** A bare connection that gathers what it is sent. */
export function client({ port }, firstBytes) {
  const socket = connect({ port, host: "127.0.0.1", allowHalfOpen: true, noDelay: true });
  const chunks = [];
  socket.on("data", (chunk) => chunks.push(chunk)).on("error", () => {});
  if (firstBytes) socket.write(firstBytes);
  onTestFinished(() => void socket.destroy());
  const text = () => Buffer.concat(chunks).toString("latin1");
  const ended = new Promise((resolve) => socket.on("end", resolve).on("close", resolve)).then(text);
  return { socket, text, ended };
}

/** Everything that the proxy sends until it hangs up. */
export function exchange(proxy, bytes) {
  return client(proxy, bytes).ended;
}

export function head(requestLine, ...headers) {
  return [`${requestLine} HTTP/1.1`, ...headers, "", ""].join("\r\n");
}

export function socksRequest(name, port, command = 1) {
  return Buffer.from([5, 1, 0, 5, command, 0, 3, name.length, ...Buffer.from(name), port >> 8, port & 0xff]);
}

export function statuses(text) {
  return [...text.matchAll(/HTTP\/1\.1 (\d+)/g)].map((match) => Number(match[1]));
}

/** Waits on events alone, so it also works under fake timers. The test's own timeout ends it. */
export async function until(condition) {
  while (!condition()) await new Promise(setImmediate);
}

async function readAll(stream) {
  return Buffer.concat(await stream.toArray().catch(() => [])).toString();
}
