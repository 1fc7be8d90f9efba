// This machine with some of its programs taken away, driven in this process.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/load-config.ts";
import { UnixLauncher } from "../../src/environment/local/unix-launcher.ts";
import { findLandlock } from "../../src/sandbox/linux/landlock.ts";
import { resolvePolicy } from "../../src/sandbox/resolve-policy.ts";
import { shortfallOf } from "../../src/sandbox/sandbox.ts";
import { TrustedPrograms } from "../../src/sandbox/trusted-programs.ts";
import { TIRO } from "../support/world.mjs";

export const installation = { distFolder: dirname(TIRO) };
export const landlockVersion =
  (await findLandlock(new TrustedPrograms(process.env.PATH, []).find("perl")))?.version ?? 0;

export function configOf(w, mode = "workspace-write") {
  return loadConfig({ cwd: w.cwd, env: w.env, flags: { sandbox_mode: mode } });
}

/** `replaced` maps a program's name to another path, or to undefined to hide it. */
export function openMachine(w, replaced = {}, commons = undefined) {
  class Programs extends TrustedPrograms {
    find(name) {
      return name in replaced ? replaced[name] : super.find(name);
    }
  }
  const config = configOf(w);
  const { confinement: usual } = resolvePolicy(config, w.env, []);
  const launcher = new UnixLauncher(new Programs(w.env.PATH, []), config.homes.tiro, w.env, commons);
  onTestFinished(() => launcher.close());

  /** The other options are laid over the confinement. */
  async function start(script, { type = "pipe", env, proxy, ...changes } = {}) {
    const command = { argv: ["/bin/bash", "--norc", "-c", script], env: { ...w.env, ...env }, cwd: w.cwd };
    const run = { output: "" };
    const onOutput = (chunk) => {
      run.output += chunk;
    };
    const options = { confinement: { ...usual, ...changes }, proxy, io: { type, onOutput } };
    return Object.assign(run, await launcher.start(command, options));
  }

  async function run(script, options) {
    const started = await start(script, options);
    await started.exited;
    return started.output;
  }

  const shortfall = async (changes) => shortfallOf(await launcher.probe(), { ...usual, ...changes });
  return { usual, start, run, shortfall, probe: () => launcher.probe() };
}

/** A server of the test's own, outside the sandbox. */
export async function listen(w, address) {
  const server = createServer((socket) => socket.on("error", () => {}).end()).listen(address);
  await once(server, "listening");
  w.defer(() => server.close());
  return server;
}

export function folderInTmp(w) {
  const folder = fs.mkdtempSync("/tmp/tiro-test-");
  w.defer(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

/** A command that prints `reached` or `blocked`. */
export function connect(target) {
  const report = '.on("connect", () => console.log("reached")).on("error", () => console.log("blocked"))';
  return `node -e 'require("net").connect(${JSON.stringify(target)})${report}';`;
}

/** A policy that lets commands reach the machine's loopback through the proxy, and nothing else. */
export function loopbackPolicy(rulings = []) {
  const allowed = [{ pattern: "127.0.0.1", source: "test" }];
  return {
    network: () => ({ allowed, denied: [], mode: "full", socks5: true, mayAsk: false }),
    askAbout: async () => ({ isAllowed: false, reason: "not listed" }),
    onRuling: (destination, ruling) => rulings.push({ ...destination, isAllowed: ruling.isAllowed }),
  };
}
