import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer as createSecureServer } from "node:https";
import { createServer } from "node:net";
import { expect } from "vitest";
import { serveProxy } from "../../src/sandbox/proxy/proxy.ts";
import { test } from "../support/fixtures.ts";
import { curl, listen, network, overSocks, PUBLIC, run, site, startProxy } from "./support.ts";

function secureSite(w, handler) {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
  const files = ["-keyout", w.path("key.pem"), "-out", w.path("cert.pem")];
  const name = ["-subj", "/CN=site.test", "-addext", "subjectAltName=DNS:site.test"];
  execFileSync("openssl", ["req", "-x509", ...key, ...name, ...files], { stdio: "pipe" });
  return listen(createSecureServer({ key: w.read("key.pem"), cert: w.read("cert.pem") }, handler));
}

test("curl reaches an allowed host over plain HTTP", async () => {
  const to = await site();
  const proxy = await startProxy({ to, allowed: ["*.test"] });
  expect((await curl(proxy, "--path-as-is", "http://Site.test:8080/a/../b?c=%2f")).stdout).toBe("hello");
  expect(to.requests).toMatchObject([{ url: "/a/../b?c=%2f", headers: { host: "site.test:8080" } }]);
  expect(proxy.dialled).toEqual([`${PUBLIC}:8080`]);
  const ruling = { isAllowed: true, reason: "the allow list has *.test", source: "allow.toml:1" };
  expect(proxy.rulings).toEqual([{ host: "site.test", port: 8080, protocol: "http", ...ruling }]);
});

test("curl reaches HTTPS through CONNECT and through SOCKS5", async ({ w }) => {
  const to = await secureSite(w, (_, response) => response.end("secret"));
  const proxy = await startProxy({ to, allowed: ["site.test"] });
  const request = ["--cacert", w.path("cert.pem"), "https://site.test/"];
  expect((await curl(proxy, ...request)).stdout).toBe("secret");
  expect((await curl(proxy, ...overSocks(proxy), ...request)).stdout).toBe("secret");
  expect(proxy.rulings.map(({ protocol }) => protocol)).toEqual(["https", "socks5"]);
  expect(proxy.dialled).toEqual([`${PUBLIC}:443`, `${PUBLIC}:443`]);
});

test("curl is refused a denied host in every protocol", async () => {
  const proxy = await startProxy({ allowed: ["*"], denied: ["site.test"] });
  expect((await curl(proxy, "-w", "%{http_code}", "http://site.test/")).stdout).toBe(
    "Tiro's sandbox blocked network access to site.test: the deny list has site.test\n403",
  );
  expect((await curl(proxy, "https://site.test/")).stderr).toContain("403");
  expect((await curl(proxy, ...overSocks(proxy), "https://site.test/")).stderr).toContain("(2)");
  expect(proxy.rulings.map(({ source }) => source)).toEqual(Array(3).fill("deny.toml:1"));
  expect([proxy.asked, proxy.lookups, proxy.dialled]).toEqual([[], [], []]);
});

test.for([
  ["with a length", ["-H", "Expect:"]],
  ["in chunks", ["-H", "Transfer-Encoding: chunked"]],
  ["after 100 Continue", ["-H", "Expect: 100-continue"]],
])("curl uploads a large body %s", async ([, headers], { w }) => {
  const body = "0123456789".repeat(300_000);
  w.write("body", body);
  const to = await site();
  const proxy = await startProxy({ to, allowed: ["site.test"] });
  await curl(proxy, ...headers, "--data-binary", `@${w.path("body")}`, "http://site.test/");
  expect(to.requests.map((request) => request.body === body)).toEqual([true]);
});

test("limited mode and a SOCKS5 switch that is off refuse what they should", async () => {
  const proxy = await startProxy({ to: await site(), allowed: ["site.test"], mode: "limited" });
  expect((await curl(proxy, "http://site.test/")).stdout).toBe("hello");
  expect((await curl(proxy, "-d", "x", "http://site.test/")).stdout).toContain("limited mode");
  expect((await curl(proxy, "-p", "http://site.test/")).stderr).toContain("403");
  expect((await curl(proxy, ...overSocks(proxy), "http://site.test/")).stderr).toContain("(2)");
  proxy.network = network({ allowed: ["site.test"], socks5: false });
  await curl(proxy, ...overSocks(proxy), "http://site.test/");
  expect(proxy.rulings.at(-1).reason).toBe("SOCKS5 is turned off");
  expect(proxy.dialled).toHaveLength(1);
});

test("a listed loopback name is dialled for real, and an unlisted spelling is not", async () => {
  const to = await site();
  const { server, port } = await listen(createServer());
  const rulings = [];
  const policy = {
    network: () => network({ allowed: ["localhost"] }),
    onRuling: ({ host }, { isAllowed }) => rulings.push([host, isAllowed]),
  };
  const proxy = { ...serveProxy(server, policy, { env: {} }), port };
  expect((await curl(proxy, `http://localhost:${to.port}/`)).stdout).toBe("hello");
  await curl(proxy, "--noproxy", "", ...overSocks(proxy), `http://127.0.0.1:${to.port}/`);
  proxy.close();
  expect(to.requests).toHaveLength(1);
  expect(rulings).toEqual([
    ["localhost", true],
    ["127.0.0.1", false],
  ]);
});

test("git clones over HTTPS from an allowed host only", async ({ w }) => {
  w.write("note.txt", "cloned");
  w.commit();
  w.git("update-server-info");
  const to = await secureSite(w, (request, response) => {
    const file = w.path(`.git${request.url.split("?")[0]}`);
    if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  const proxy = await startProxy({ to, allowed: ["site.test"] });
  const env = { GIT_CONFIG_NOSYSTEM: "1", GIT_SSL_CAINFO: w.path("cert.pem") };
  const clone = (host) => run(proxy, ["git", "clone", "-q", `https://${host}/`, w.path(host)], { env });
  expect(await clone("site.test")).toMatchObject({ status: 0 });
  expect(w.read("site.test/note.txt")).toBe("cloned");
  expect((await clone("other.test")).stderr).toContain("403");
});

test("npm installs through the proxy, though its config names another", async ({ w }) => {
  w.write("package/package.json", '{"name": "tiny", "version": "1.0.0"}');
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: w.cwd });
  const version = { name: "tiny", version: "1.0.0", dist: { tarball: "https://site.test/tiny.tgz" } };
  const listing = JSON.stringify({ name: "tiny", versions: { "1.0.0": version } });
  const to = await secureSite(w, ({ url }, response) => response.end(url === "/tiny" ? listing : tarball));
  const other = await listen(createServer((socket) => socket.destroy()));
  const proxy = await startProxy({ to, allowed: ["site.test"] });
  const settings = [
    "registry=https://site.test/",
    `https-proxy=http://127.0.0.1:${other.port}`,
    `cafile=${w.path("cert.pem")}`,
    ...["audit=false", "update-notifier=false", "fetch-retries=0"],
  ];
  w.write("app/.npmrc", settings.join("\n"));
  w.write("app/package.json", "{}");

  const options = { cwd: w.path("app"), env: { HOME: w.path("npm-home") } };
  expect(await run(proxy, ["npm", "install", "tiny"], options)).toMatchObject({ status: 0 });
  expect(w.exists("app/node_modules/tiny/package.json")).toBe(true);
  expect(other.sockets).toEqual([]);
});
