// The sandbox's proxy. Whatever a spoilt request names, the only thing that can be dialled is the mock.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { serveProxy } from "../../../src/sandbox/proxy/proxy.ts";
import { dialTcp } from "../../../src/sandbox/proxy/sockets.ts";
import { mutateText } from "../mutate.mjs";
import { requireDeliberate } from "../verdict.mjs";

const HOST = "127.0.0.1";
/** The port in the samples. It stands for the mock's, which differs from run to run. */
const NAMED_PORT = 0x5050;
/** A client that has had no answer by then stops sending. It only decides how far a request gets. */
const PATIENCE_MS = 20;
const NETWORK = {
  ...{ allowed: [{ pattern: HOST, source: "the fuzzer" }], denied: [], mode: "full", socks5: true },
  ...{ allowLocalBinding: false, allowUpstreamProxy: false, mayAsk: false, allowAllUnixSockets: false },
};

const AUTHORITY = `${HOST}:${NAMED_PORT}`;
const INNER = "GET / HTTP/1.1\r\nHost: a\r\n\r\n";
const HTTP_SAMPLES = [
  `GET http://${AUTHORITY}/a?b=c HTTP/1.1\r\nHost: ${AUTHORITY}\r\nConnection: keep-alive, x\r\nX: y\r\n\r\n`,
  `POST http://${AUTHORITY}/ HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nab`,
  `PUT http://${AUTHORITY}/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\nA: b\r\n\r\n`,
  `CONNECT ${AUTHORITY} HTTP/1.1\r\n\r\n${INNER}`,
];
const HTTP_GRAMMAR = {
  tokens: [..."@ [ ] : :: % %00 . / # ? 0x".split(" "), "\r\n", "Upgrade: a\r\nConnection: upgrade\r\n"],
};
const SOCKS_SAMPLES = [
  "\x01\x7f\0\0\x01",
  `\x03\x09${HOST}`,
  `\x04${"\0".repeat(10)}\xff\xff\x7f\0\0\x01`,
].map((address) => `\x05\x01\0\x05\x01\0${address}\x50\x50${INNER}`);
const SOCKS_GRAMMAR = { tokens: [..."\0\x01\x02\x03\x04\x05\xff.:%"] };

async function listen(server) {
  await once(server.listen(0, HOST), "listening");
  return server.address().port;
}

async function startProxy(trespasses) {
  const mock = createHttpServer({ requireHostHeader: false }, (request, response) =>
    request.resume().on("end", () => response.end("the mock's answer")),
  );
  const mockPort = await listen(mock);
  const listener = createServer();
  const port = await listen(listener);
  const trespass = async (what) => {
    trespasses.push(what);
    throw new Error("not allowed");
  };
  const policy = { network: () => NETWORK, askAbout: ({ host }) => trespass(host), onRuling() {} };
  serveProxy(listener, policy, {
    env: {},
    resolve: trespass,
    async dial(address, namedPort, signal) {
      if (address !== HOST) return trespass(address);
      if (namedPort !== NAMED_PORT) throw new Error("nothing listens there");
      return dialTcp(HOST, mockPort, signal);
    },
  });
  return port;
}

/** Resolves when the proxy has let go of the connection. */
async function exchange(port, request) {
  const socket = connect(port, HOST).setEncoding("latin1");
  let answer = "";
  const timer = setTimeout(() => socket.end(), PATIENCE_MS);
  socket.on("data", (text) => {
    answer += text;
    if (answer.includes("\r\n\r\n")) socket.end();
  });
  socket.on("error", () => {}).write(request, "latin1");
  await new Promise((closed) => socket.once("close", closed));
  clearTimeout(timer);
  return answer;
}

const proxyOf = (samples, grammar) => async () => {
  const trespasses = [];
  const port = await startProxy(trespasses);
  return {
    make: (dice) => mutateText(dice.pick(samples), dice, grammar),
    async feed(request) {
      const answer = await exchange(port, request);
      assert.deepEqual(trespasses, [], "the proxy asked about, looked up or dialled another host");
      requireDeliberate(answer);
      return answer.includes("the mock's answer") ? "accepted" : "refused";
    },
  };
};

export const httpProxy = proxyOf(HTTP_SAMPLES, HTTP_GRAMMAR);
export const socksProxy = proxyOf(SOCKS_SAMPLES, SOCKS_GRAMMAR);
