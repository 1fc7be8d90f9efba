import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type ListenOptions, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Confinement, settleRules } from "../../sandbox/confinement.ts";
import type { ProxyPolicy } from "../../sandbox/proxy/proxy-policy.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { LocalProcesses } from "./local-processes.ts";

const TIME_LIMIT_MS = 20_000;

interface RunOptions {
  readonly terminal?: boolean;
  /** With it, the network is `proxy` instead of `off`. */
  readonly proxy?: ProxyPolicy;
}

interface Started {
  /** What it first prints, or all that it printed if it ends first. */
  readonly firstOutput: Promise<string>;
  readonly output: Promise<string>;
}

/** Scratch files and servers of the diagnosis's own, and commands that run against them. */
export class Testbed {
  readonly sandbox: Sandbox["name"] | undefined;
  readonly hasProxy: boolean;
  /** Read-only to the commands, with the workspace and a denied file in it. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "tiro-")));
  readonly workspace = join(this.folder, "work");
  readonly deniedFile = join(this.folder, "denied");
  readonly #processes: LocalProcesses;
  readonly #servers: Server[] = [];

  constructor(processes: LocalProcesses, sandbox: Sandbox | undefined) {
    this.#processes = processes;
    this.sandbox = sandbox?.name;
    this.hasProxy = sandbox?.listen !== undefined;
    mkdirSync(join(this.workspace, ".git"), { recursive: true });
    writeFileSync(this.deniedFile, "revealed");
  }

  /** Starts a program, in the sandbox if there is one. */
  async start(argv: readonly string[], { terminal, proxy }: RunOptions = {}): Promise<Started> {
    let text = "";
    let onFirstOutput = (_: string): void => {};
    const first = new Promise<string>((resolve) => {
      onFirstOutput = resolve;
    });
    const onOutput = (chunk: Buffer): void => {
      text += chunk.toString();
      onFirstOutput(text.trim());
    };
    const request = {
      command: { argv },
      cwd: this.workspace,
      // The user's own options could make Node print something else.
      variables: { NODE_OPTIONS: "", NODE_NO_WARNINGS: "1", NODE_EXTRA_CA_CERTS: "" },
      confinement: this.sandbox && this.#confinement(proxy ? "proxy" : "off"),
      proxy,
      io: { type: terminal ? "terminal" : "pipe", onOutput },
    } as const;
    const running = await this.#processes.spawn(request, AbortSignal.timeout(TIME_LIMIT_MS));
    const timer = setTimeout(() => running.kill(), TIME_LIMIT_MS);
    const output = running.exited.then(() => {
      clearTimeout(timer);
      return text.trim();
    });
    return { firstOutput: Promise.race([first, output]), output };
  }

  /** Runs a Node script, and returns what it printed. */
  async node(script: string, options?: RunOptions): Promise<string> {
    return (await this.start([process.execPath, "-e", script], options)).output;
  }

  /** A server outside the sandbox. */
  async listen(options: ListenOptions): Promise<Server> {
    const server = createServer((socket) => socket.destroy()).listen(options);
    this.#servers.push(server);
    await once(server, "listening");
    return server;
  }

  close(): void {
    for (const server of this.#servers) server.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  #confinement(network: Confinement["network"]): Confinement {
    return {
      rules: settleRules([
        { path: this.workspace, access: "write" },
        { path: join(this.workspace, ".git"), access: "read" },
        { path: this.deniedFile, access: "deny" },
      ]),
      workspaces: [this.workspace],
      links: [],
      deniedGlobs: [],
      globScanMaxDepth: undefined,
      hasDeniedReads: false,
      network,
      unixSockets: "own",
    };
  }
}
