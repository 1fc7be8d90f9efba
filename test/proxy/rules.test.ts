import fc from "fast-check";
import { expect, test } from "vitest";
import { isPublicAddress } from "../../src/sandbox/proxy/addresses.ts";
import { findPattern, normalizeHost } from "../../src/sandbox/proxy/hosts.ts";
import { ruleOnAddresses, ruleOnDestination } from "../../src/sandbox/proxy/rules.ts";
import { proxyVariables } from "../../src/sandbox/proxy/variables.ts";
import { network, PUBLIC } from "./support.ts";

function outcome(settings, text, protocol = "https", method = "CONNECT") {
  const ruling = ruleOnDestination(
    network(settings),
    { host: normalizeHost(text), port: 443, protocol },
    method,
  );
  if (!ruling) return "ask";
  return ruling.isAllowed ? "allow" : "block";
}

test.each([
  ["Example.TEST.", "example.test"],
  ["bücher.test", "xn--bcher-kva.test"],
  ["ｅxample。test", "example.test"],
  ["_service.example.test", "_service.example.test"],
  ["0x7f.1", "127.0.0.1"],
  ["2130706433", "127.0.0.1"],
  ["0177.0.0.01.", "127.0.0.1"],
  ["0", "0.0.0.0"],
  ["[0:0:0:0:0:0:0:1]", "::1"],
  ["::FFFF:127.0.0.1", "127.0.0.1"],
])("%s is spelt %s", (text, host) => {
  expect(normalizeHost(text)).toBe(host);
});

test.each([
  ...["", ".", "a..test", "a.test..", "a b.test", "a\t.test", "a.test\0.b.test", "a.test\n", "*.test"],
  ...["a.test@b.test", "a.test/b", "a.test\\b", "a.test#b", "a%2etest", "a.test:80", "[a.test]"],
  ...["256.1.1.1", "1.2.3.4.5", "fe80::1%eth0", "[::1", "::1]:[", `${"a.".repeat(130)}test`],
])("%j is no host", (text) => {
  expect(normalizeHost(text)).toBeUndefined();
});

test("a normalised host is plain and stays as it is", () => {
  const piece = fc.constantFrom(..."aF019x.:[]%@-_ß。１ \0/", "::", "0x", "ffff:", "xn--");
  const property = fc.property(fc.oneof(fc.string({ unit: piece }), fc.ipV4Extended(), fc.ipV6()), (text) => {
    const host = normalizeHost(text);
    fc.pre(host !== undefined);
    expect(host).toMatch(/^[a-z\d._:-]+$/);
    expect(normalizeHost(host)).toBe(host);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.each([
  ["example.test", ["example.test"], ["a.example.test", "anexample.test", "example.test.b"]],
  ["*.example.test", ["a.example.test", "a.b.example.test"], ["example.test", "anexample.test"]],
  ["**.example.test", ["example.test", "a.b.example.test"], ["anexample.test", "example.test.b"]],
  ["*", ["example.test", PUBLIC], []],
  ["region*.example.test", ["region.example.test", "region1.example.test"], ["xregion1.example.test"]],
  ["db?.test", ["db1.test"], ["db.test", "db12.test"]],
  [" *.Example.TEST. ", ["a.example.test"], ["example.test"]],
  ["**.bücher.test", ["xn--bcher-kva.test", "a.xn--bcher-kva.test"], ["bucher.test"]],
  ["example.test:8080", ["example.test"], []],
  ["[::1]", ["::1"], ["127.0.0.1"]],
  ["*a*a*a*a*a*a*a*a*a*a*b", [`${"a".repeat(200)}b`], ["a".repeat(200)]],
])("the pattern %j", (pattern, covered, others) => {
  const hosts = [...covered, ...others];
  expect(hosts.filter((host) => findPattern([{ pattern, source: "" }], host))).toEqual(covered);
});

test.each([
  ...[
    "0.0.0.0",
    "0.255.255.255",
    "10.0.0.1",
    "100.64.0.0",
    "100.127.255.255",
    "127.255.0.1",
    "169.254.169.254",
  ],
  ...[
    "172.16.0.0",
    "172.31.255.255",
    "192.0.0.192",
    "192.0.2.1",
    "192.88.99.1",
    "192.168.1.1",
    "198.19.255.255",
  ],
  ...["198.51.100.1", "203.0.113.1", "224.0.0.1", "240.0.0.1", "255.255.255.255", "0x7f.1", "012.1"],
  ...["::", "::1", "::10.0.0.1", "::ffff:10.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b::1"],
  ...["64:ff9b:1::1", "100::1", "2001::1", "2001:db8::1", "2002:a00:1::", "3fff::1", "5f00::1"],
  ...["fc00::1", "fd00:ec2::254", "fe80::1", "fec0::1", "ff02::1"],
])("%s passes only if it is listed exactly, or local binding is on", (address) => {
  expect(isPublicAddress(address)).toBe(false);
  expect(outcome({}, address)).toBe("block");
  expect(outcome({ allowed: ["*"] }, address)).toBe("block");
  expect(outcome({ allowed: [address] }, address)).toBe("allow");
  expect(outcome({ allowLocalBinding: true }, address)).toBe("ask");
  expect(outcome({ allowLocalBinding: true, allowed: ["*"] }, address)).toBe("allow");
  expect(ruleOnAddresses(network({ allowed: ["*"] }), [PUBLIC, address]).isAllowed).toBe(false);
  expect(ruleOnAddresses(network({ allowLocalBinding: true }), [PUBLIC, address])).toBeUndefined();
});

test.each([
  ...[PUBLIC, "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "172.15.255.255", "172.32.0.0"],
  ...[
    "198.20.0.0",
    "223.255.255.255",
    "2606:2800::1",
    "2001:200::1",
    `::ffff:${PUBLIC}`,
    `64:ff9b::${PUBLIC}`,
  ],
])("%s is public", (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test("no spelling of an IPv4 address changes what it is, or escapes the deny list", () => {
  const property = fc.property(fc.ipV4(), (address) => {
    const number = address.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
    for (const spelling of [`${number}`, `0x${number.toString(16)}`, `[::ffff:${address}]`]) {
      expect(isPublicAddress(spelling)).toBe(isPublicAddress(address));
      expect(outcome({ allowed: [spelling], denied: [address] }, spelling)).toBe("block");
    }
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

test.each([
  [{ allowed: ["a.test"] }, "a.test", "allow"],
  [{ allowed: ["a.test"] }, "b.test", "ask"],
  [{ allowed: ["a.test"], mayAsk: false }, "b.test", "block"],
  [{ allowed: ["a.test"], denied: ["*.test"] }, "a.test", "block"],
  [{ allowed: ["*"], denied: [PUBLIC] }, `64:ff9b::${PUBLIC}`, "block"],
  [{ allowed: ["*", "**.localhost"] }, "localhost", "block"],
  [{ allowed: ["*", "localhost"] }, "app.localhost", "block"],
  [{ allowed: ["LOCALHOST"] }, "localhost.", "allow"],
  [{ allowed: ["localhost"], denied: ["localhost"], allowLocalBinding: true }, "localhost", "block"],
])("with %j, %s: %s", (settings, host, expected) => {
  expect(outcome(settings, host)).toBe(expected);
});

test("the deny list also holds for the addresses of a name", () => {
  expect(ruleOnAddresses(network({ denied: [PUBLIC], allowLocalBinding: true }), [PUBLIC])).toEqual({
    isAllowed: false,
    reason: `it resolves to ${PUBLIC}, and the deny list has ${PUBLIC}`,
    source: "deny.toml:1",
  });
});

test("limited mode lets only reading methods through, and asks about no others", () => {
  const methods = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "DELETE", "CONNECT"];
  const outcomes = methods.map((method) => outcome({ mode: "limited" }, "a.test", "http", method));
  expect(outcomes).toEqual(["ask", "ask", "ask", "block", "block", "block", "block"]);
});

test.each([
  [["*"], "localhost,127.0.0.1,::1,0.0.0.0"],
  [["localhost"], "127.0.0.1,::1,0.0.0.0"],
  [["app.localhost"], "127.0.0.1,::1,0.0.0.0"],
  [["127.0.0.1", "[::1]"], "localhost,0.0.0.0"],
])("with %j allowed, NO_PROXY is %s", (allowed, expected) => {
  expect(proxyVariables(1, network({ allowed }))).toMatchObject({ NO_PROXY: expected, no_proxy: expected });
});
