import { execFileSync } from "node:child_process";
import { createServer } from "node:https";
import { connect } from "node:net";
import tls from "node:tls";
import { expect, onTestFinished, vi } from "vitest";
import { proxyFor } from "../../src/model/http/proxy.ts";
import { test } from "../support/fixtures.ts";
import { finish, say, streamItems } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { ask, attempt, KEY, listen, open } from "./support.ts";

const LOGIN = `Basic ${Buffer.from("me:p@ss-hunter2").toString("base64")}`;
const withLogin = (origin) => origin.replace("//", "//me:p%40ss-hunter2@");

function recordingModel(requests) {
  return (request, response) => {
    requests.push(request);
    streamItems(response, [say("ok")]);
    finish(response);
  };
}

/** An HTTPS model that calls itself model.test, behind a proxy that tunnels every CONNECT to it. */
async function tunnelledModel(w) {
  const files = ["-keyout", w.path("key.pem"), "-out", w.path("cert.pem")];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
  execFileSync("openssl", ["req", "-x509", ...key, "-subj", "/CN=model.test", ...files], { stdio: "pipe" });
  const [requests, connects, cert] = [[], [], w.read("cert.pem")];
  const target = await listen(createServer({ key: w.read("key.pem"), cert }, recordingModel(requests)));
  const proxy = await listen(() => {});
  proxy.server.on("connect", (request, socket) => {
    connects.push(request);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const upstream = connect(target.port, "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("error", () => upstream.destroy())
      .pipe(upstream)
      .pipe(socket);
  });
  const { model } = await open("https://model.test/v1", { env: { HTTPS_PROXY: withLogin(proxy.origin) } });
  return { model, requests, connects, cert };
}

/** Does for this test what NODE_EXTRA_CA_CERTS does for a process. */
function trust(cert) {
  const { createSecureContext } = tls;
  const spy = vi.spyOn(tls, "createSecureContext");
  spy.mockImplementation((options) => createSecureContext({ ...options, ca: cert }));
  onTestFinished(() => spy.mockRestore());
}

test("plain HTTP is forwarded, with the proxy's credentials", async () => {
  const requests = [];
  const { origin } = await listen(recordingModel(requests));
  const { model } = await open("http://model.test:8080/v1", { env: { http_proxy: withLogin(origin) } });
  expect((await ask(model)).outcome).toBe("completed");
  expect(requests[0].url).toBe("http://model.test:8080/v1/responses");
  expect(requests[0].headers).toMatchObject({ host: "model.test:8080", "proxy-authorization": LOGIN });
});

test("HTTPS is tunnelled, and each side sees only its own credentials", async ({ w }) => {
  const { model, requests, connects, cert } = await tunnelledModel(w);
  trust(cert);
  expect((await ask(model)).outcome).toBe("completed");
  expect((await ask(model)).outcome).toBe("completed");
  const credentials = ({ url, headers }) => [url, headers.authorization, headers["proxy-authorization"]];
  expect(credentials(connects[0])).toEqual(["model.test:443", undefined, LOGIN]);
  expect(credentials(requests[0])).toEqual(["/v1/responses", `Bearer ${KEY}`, undefined]);
  expect(requests[0].headers.host).toBe("model.test");
});

test("an untrusted certificate stops the request", async ({ w }) => {
  const { model, requests } = await tunnelledModel(w);
  const { outcome, error } = await ask(model);
  expect([outcome, requests.length]).toEqual(["rejected", 0]);
  expect(error.message).toContain("NODE_EXTRA_CA_CERTS");
});

test("a proxy that refuses is named, without its password", async () => {
  const { origin, server } = await listen(() => {});
  server.on("connect", (_request, socket) => socket.end("HTTP/1.1 407 No\r\ncontent-length: 0\r\n\r\n"));
  const { model } = await open("https://model.test/v1", { env: { ALL_PROXY: withLogin(origin) } });
  const { outcome, error } = await ask(model);
  expect(outcome).toBe("rejected");
  expect(error.message).toContain(`(through the proxy ${origin}) failed with HTTP 407`);
  expect(error.message).not.toContain("hunter2");
});

test("an abort hangs up on a proxy that never answers", async () => {
  const stop = new AbortController();
  const { origin, server, sockets } = await listen(() => {});
  server.on("connect", (_request, socket) => {
    socket.resume();
    stop.abort(new Error("interrupted"));
  });
  const { model } = await open("https://model.test/v1", { env: { https_proxy: origin } });
  expect((await ask(model, {}, stop.signal)).error.message).toBe("interrupted");
  await until(() => sockets[0].readableEnded);
});

test("a server on this machine is reached directly", async () => {
  const proxy = await listen(() => {});
  const { outcome } = await attempt(say("ok"), { env: { HTTP_PROXY: proxy.origin } });
  expect([outcome, proxy.sockets.length]).toEqual(["completed", 0]);
});

test.each([
  ["https://model.test", { HTTP_PROXY: "a.test" }, undefined],
  ["https://model.test", { ALL_PROXY: "a.test:3128" }, "http://a.test:3128"],
  ["https://model.test", { https_proxy: "https://a.test", HTTPS_PROXY: "b.test" }, "https://a.test"],
  ["https://model.test", { https_proxy: "", HTTPS_PROXY: "b.test", all_proxy: "c.test" }, "http://b.test"],
])("%s with %j uses %s", (target, env, proxy) => {
  expect(proxyFor(new URL(target), env)?.origin).toBe(proxy);
});

test.each([
  ["https://api.model.test", "*", true],
  ["https://api.model.test", "other.test, MODEL.test", true],
  ["https://api.model.test", ".model.test", true],
  ["https://api.model.test", "*.model.test:443", true],
  ["https://api.model.test", "model.test:8443", false],
  ["https://api.model.test", "el.test", false],
  ["http://192.0.2.7:8080", "192.0.2.0/24", true],
  ["http://192.0.2.7:8080", "192.0.2.7:8080", true],
  ["http://192.0.2.7", "192.0.2.8,2.7,192.0.2.0/99", false],
  ["http://[2001:db8::1]", "2001:db8::/32", true],
  ["http://localhost:8080", "", true],
  ["http://[::1]:8080", "", true],
])("%s with NO_PROXY=%s is direct: %s", (target, NO_PROXY, isDirect) => {
  expect(proxyFor(new URL(target), { ALL_PROXY: "a.test", NO_PROXY }) === undefined).toBe(isDirect);
});

test("a SOCKS proxy is refused by name", () => {
  expect(() => proxyFor(new URL("https://model.test"), { ALL_PROXY: "socks5://a.test" })).toThrow(
    "ALL_PROXY does not name an HTTP or HTTPS proxy",
  );
});
