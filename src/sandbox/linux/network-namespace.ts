import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import type { ProxyListener } from "../sandbox.ts";
import type { NamespaceListeners } from "./namespace-listeners.ts";

interface Programs {
  readonly bwrap: string;
  readonly bash: string;
  readonly nsenter: string;
}

/** A network with nothing but loopback. A thread's commands share it, so one can reach a server of another. */
export class NetworkNamespace {
  readonly #userFd: number;
  readonly #networkFd: number;
  readonly #nsenter: string;
  #listeners: Promise<NamespaceListeners> | undefined;

  private constructor(pid: number, nsenter: string) {
    this.#nsenter = nsenter;
    this.#userFd = openSync(`/proc/${pid}/ns/user`, "r");
    this.#networkFd = openSync(`/proc/${pid}/ns/net`, "r");
  }

  /** Open descriptors keep a namespace alive, so the process that makes it can leave at once. */
  static create({ bwrap, bash, nsenter }: Programs): Promise<NetworkNamespace | undefined> {
    const isolation = ["--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"];
    const maker = spawn(bwrap, [...isolation, bash, "--norc", "-c", "echo $$; read"], {
      cwd: "/",
      env: {},
      stdio: ["pipe", "pipe", "ignore"],
    });
    return new Promise((resolve) => {
      maker.on("error", () => resolve(undefined)).on("close", () => resolve(undefined));
      maker.stdout.once("data", (pid: Buffer) => {
        try {
          resolve(new NetworkNamespace(Number(pid.toString()), nsenter));
        } catch {
          resolve(undefined);
        }
        maker.stdin.destroy();
      });
    });
  }

  /** What goes before a command to run it in the namespace. Only root can join without its user namespace. */
  joinCommand(withUserNamespace: boolean): string[] {
    const descriptors = `/proc/${process.pid}/fd`;
    const user = [`--user=${descriptors}/${this.#userFd}`, "--preserve-credentials"];
    return [this.#nsenter, ...(withUserNamespace ? user : []), `--net=${descriptors}/${this.#networkFd}`];
  }

  async listen(): Promise<ProxyListener> {
    this.#listeners ??= import("./namespace-listeners.ts").then(
      ({ NamespaceListeners }) => new NamespaceListeners(this.joinCommand(true)),
    );
    return (await this.#listeners).take();
  }

  close(): void {
    void this.#listeners?.then((listeners) => listeners.close());
    closeSync(this.#userFd);
    closeSync(this.#networkFd);
  }
}
