import fs from "node:fs";
import { describe, expect, onTestFinished, vi } from "vitest";
import { diagnoseSandbox } from "../../src/environment/local/diagnose.ts";
import { installFix, namespaceFix } from "../../src/sandbox/linux/fixes.ts";
import { TrustedPrograms } from "../../src/sandbox/trusted-programs.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { configOf, installation, landlockVersion } from "./machine.ts";

/** The checks by name, on this machine with some programs replaced or hidden. */
async function diagnose(w, replaced = {}) {
  const { find } = TrustedPrograms.prototype;
  const spy = vi.spyOn(TrustedPrograms.prototype, "find").mockImplementation(function (name) {
    return name in replaced ? replaced[name] : find.call(this, name);
  });
  fs.mkdirSync(w.path("~/tmp"));
  vi.stubEnv("TMPDIR", w.path("~/tmp"));
  onTestFinished(() => {
    spy.mockRestore();
    vi.unstubAllEnvs();
  });
  const checks = await diagnoseSandbox(configOf(w), w.env, installation);
  expect(fs.readdirSync(w.path("~/tmp"))).toEqual([]);
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

const withStatus = (checks, status) => Object.keys(checks).filter((name) => checks[name].status === status);
const socketWarning = landlockVersion >= 9 ? [] : ["unix sockets"];

sandboxTest("a machine that has everything passes every check", async ({ w }) => {
  const checks = await diagnose(w);
  expect([withStatus(checks, "failed"), withStatus(checks, "warning")]).toEqual([[], socketWarning]);
  expect([checks.sandbox.detail, checks.rg.detail]).toEqual([
    "bubblewrap",
    expect.stringMatching(/^ripgrep \d/),
  ]);
});

sandboxTest("a missing nsenter and a missing Perl are named", async ({ w }) => {
  const checks = await diagnose(w, { nsenter: undefined, perl: undefined });
  expect(withStatus(checks, "warning")).toEqual(["loopback", "proxy", "unix sockets"]);
  expect([checks.proxy.fix, checks["unix sockets"].fix]).toEqual([
    expect.stringMatching(/nsenter/),
    expect.stringMatching(/Perl/),
  ]);
});

test.skipIf(landlockVersion < 3)("Landlock alone draws warnings and the install command", async ({ w }) => {
  const checks = await diagnose(w, { bwrap: undefined });
  expect(withStatus(checks, "failed")).toEqual([]);
  expect(withStatus(checks, "warning")).toEqual([
    "sandbox",
    "protected names",
    "loopback",
    "proxy",
    ...socketWarning,
  ]);
  expect(checks.sandbox.fix).toMatch(/^Install .*bubblewrap/);
});

test("with no sandbox, that check fails and the tools are still tried", async ({ w }) => {
  const checks = await diagnose(w, { bwrap: undefined, perl: undefined });
  expect([withStatus(checks, "failed"), withStatus(checks, "ok")]).toEqual([["sandbox"], ["terminal", "rg"]]);
});

test("a sandbox that confines nothing is found out", async ({ w }) => {
  const passThrough = `#!/bin/bash
    for carrier in "\${!TIRO_CARRIED_@}"; do export "\${!carrier}"; done
    while [[ $1 != -- ]]; do [[ $1 == --chdir ]] && cd "$2"; shift; done; shift; exec "$@"`;
  const checks = await diagnose(w, {
    bwrap: w.write("~/bwrap", passThrough, 0o755),
    nsenter: undefined,
    perl: undefined,
  });
  expect(withStatus(checks, "failed")).toEqual([
    "writes",
    "protected names",
    "hidden files",
    "network",
    "unix sockets",
  ]);
  expect(checks.writes.detail).toMatch(/wrote outside/);
});

describe("fixes", () => {
  test.for([
    ["ID=ubuntu\nID_LIKE=debian", "sudo apt install bubblewrap"],
    ['VERSION_ID=9\nID="rocky"\nID_LIKE="rhel centos fedora"', "sudo dnf install bubblewrap"],
    ["ID=manjaro\nID_LIKE=arch", "sudo pacman -S bubblewrap"],
    ["ID=alpine", "sudo apk add bubblewrap"],
    ['ID="opensuse-leap"\nID_LIKE="suse opensuse"', "sudo zypper install bubblewrap"],
    [undefined, "Install the bubblewrap package"],
  ])("for the release %j", ([release, expected]) => {
    expect(installFix("bubblewrap", () => release)).toContain(expected);
  });

  const restricted = { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1" };
  test.for([
    [restricted, "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"],
    [{ ...restricted, "/.dockerenv": "" }, "--security-opt seccomp=unconfined"],
    [{ "/proc/sys/kernel/unprivileged_userns_clone": "0" }, "kernel.unprivileged_userns_clone=1"],
    [{ "/proc/sys/user/max_user_namespaces": "0" }, "user.max_user_namespaces=15000"],
    [{ "/proc/sys/kernel/osrelease": "4.4.0-19041-Microsoft" }, "wsl --set-version"],
    [{}, "external-sandbox"],
  ])("for a machine with %j", ([files, expected]) => {
    expect(namespaceFix((path) => files[path])).toContain(expected);
  });
});
