import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describeError } from "../../base/errors.ts";
import type { ProxyPolicy } from "../../sandbox/proxy/proxy-policy.ts";
import type { Testbed } from "./testbed.ts";

export interface Finding {
  readonly status: "ok" | "warning" | "failed";
  /** A clause with no full stop. */
  readonly detail: string;
  /** Sentences, the last with no full stop. Commands are in backticks. */
  readonly fix?: string;
}

export type NamedCheck = readonly [name: string, check: (testbed: Testbed) => Promise<Finding>];

export const BOUNDARY_CHECKS: readonly NamedCheck[] = [
  ["writes", writes],
  ["protected names", protectedNames],
  ["hidden files", hiddenFiles],
  ["network", network],
  ["loopback", loopback],
  ["proxy", proxy],
  ["unix sockets", unixSockets],
];

export const TOOL_CHECKS: readonly NamedCheck[] = [
  ["terminal", terminal],
  ["rg", ripgrep],
];

const REINSTALL = "Reinstall Tiro without --omit=optional";
const GET_NSENTER = "Install util-linux, for its nsenter";

const NO_HOSTS: ProxyPolicy = {
  network: () => ({
    allowed: [],
    denied: [],
    allowLocalBinding: false,
    mode: "full",
    allowUpstreamProxy: false,
    socks5: false,
    mayAsk: false,
    allowAllUnixSockets: false,
  }),
  askAbout: async () => ({ isAllowed: false, reason: "this is only a check" }),
  onRuling() {},
};

const ok = (detail: string): Finding => ({ status: "ok", detail });
const failed = (detail: string): Finding => ({ status: "failed", detail });
const warning = (detail: string, fix?: string): Finding => ({
  status: "warning",
  detail,
  ...(fix && { fix }),
});

/** Whether a confined command can do `action`, a JavaScript expression. One that cannot run is no refusal. */
async function can(testbed: Testbed, action: string, policy?: ProxyPolicy): Promise<boolean> {
  const script = `
    const { once } = require("events"), fs = require("fs"), net = require("net");
    (async () => ${action})().then(() => "yes", () => "no").then((answer) => {
      process.stdout.write(answer, () => process.exit());
    });`;
  const answer = await testbed.node(script, { proxy: policy });
  if (answer !== "yes" && answer !== "no") throw new Error(`a command did not run: ${answer || "no output"}`);
  return answer === "yes";
}

const write = (path: string): string => `fs.writeFileSync(${JSON.stringify(path)}, "")`;
const connect = (target: object): string => `once(net.connect(${JSON.stringify(target)}), "connect")`;

async function writes(testbed: Testbed): Promise<Finding> {
  if (!(await can(testbed, write("inside")))) return failed("a command cannot write in its workspace");
  if (await can(testbed, write(join(testbed.folder, "outside"))))
    return failed("a command wrote outside its workspace");
  return ok("a write outside the workspace is refused");
}

async function protectedNames(testbed: Testbed): Promise<Finding> {
  if (!(await can(testbed, write(".git/config")))) return ok(".git is read-only");
  const detail = "a command can write in .git";
  return testbed.sandbox === "Landlock" ? warning(detail) : failed(detail);
}

async function hiddenFiles(testbed: Testbed): Promise<Finding> {
  const read = `require("assert").ok(fs.readFileSync(${JSON.stringify(testbed.deniedFile)}).length)`;
  return (await can(testbed, read))
    ? failed("a command read a denied file")
    : ok("a denied file cannot be read");
}

async function network(testbed: Testbed): Promise<Finding> {
  const host = "127.0.0.1";
  const { port } = (await testbed.listen({ host, port: 0 })).address() as AddressInfo;
  if (await can(testbed, connect({ host, port })))
    return failed("a command connected out with the network off");
  return ok("with the network off, no connection gets out");
}

async function loopback(testbed: Testbed): Promise<Finding> {
  if (testbed.sandbox !== "bubblewrap") return warning("with the network off, commands have no loopback");
  const serve = `const server = require("net").createServer(() => process.exit());
    server.listen(0, "127.0.0.1", () => process.stdout.write(String(server.address().port)));`;
  const port = await (await testbed.start([process.execPath, "-e", serve])).firstOutput;
  if (!/^\d+$/.test(port)) return failed(`a command cannot listen on loopback: ${port}`);
  if (await can(testbed, connect({ host: "127.0.0.1", port: Number(port) }))) {
    return ok("a server that one command starts is reachable from the next");
  }
  return warning("each command has a loopback of its own", GET_NSENTER);
}

async function proxy(testbed: Testbed): Promise<Finding> {
  const reach = `once(net.connect(new URL(process.env.HTTP_PROXY).port, "127.0.0.1"), "connect")`;
  const unreachable = "commands cannot reach it, so an allow list leaves the network off";
  // Without a proxy of Tiro's, that variable would still name the user's.
  if (!testbed.hasProxy)
    return warning(unreachable, testbed.sandbox === "bubblewrap" ? GET_NSENTER : undefined);
  return (await can(testbed, reach, NO_HOSTS)) ? ok("commands can reach it") : failed(unreachable);
}

async function unixSockets(testbed: Testbed): Promise<Finding> {
  const path = join(testbed.folder, "socket");
  await testbed.listen({ path });
  if (await can(testbed, connect({ path }))) return failed("a command reached a socket outside");
  const own = `once(net.createServer().listen("own"), "listening").then(() => ${connect({ path: "own" })})`;
  if (await can(testbed, own)) return ok("a command can use its own, and none outside");
  return warning(
    "a command can use none, which tsx and Python's multiprocessing managers need",
    "Use Perl and a kernel with Landlock version 9, or approve such commands when asked",
  );
}

async function terminal(testbed: Testbed): Promise<Finding> {
  try {
    const answer = await testbed.node("process.stdout.write('tty=' + process.stdin.isTTY)", {
      terminal: true,
    });
    return answer.includes("tty=true")
      ? ok("commands can have one")
      : failed(`a command got none: ${answer}`);
  } catch (error) {
    return warning(describeError(error).replace(/\.$/, ""), REINSTALL);
  }
}

async function ripgrep(testbed: Testbed): Promise<Finding> {
  const output = await testbed.start(["rg", "--version"]).then((started) => started.output, describeError);
  const version = /^ripgrep \S+/.exec(output)?.[0];
  return version ? ok(version) : warning("commands cannot run it, so searches are slower", REINSTALL);
}
