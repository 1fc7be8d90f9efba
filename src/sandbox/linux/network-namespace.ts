import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";

/** A network with nothing but loopback. A thread's commands share it, so one can reach a server of another. */
export class NetworkNamespace {
  readonly #userFd: number;
  readonly #networkFd: number;

  private constructor(pid: number) {
    this.#userFd = openSync(`/proc/${pid}/ns/user`, "r");
    this.#networkFd = openSync(`/proc/${pid}/ns/net`, "r");
  }

  /** Open descriptors keep a namespace alive, so the process that makes it can leave at once. */
  static create(bwrap: string, bash: string): Promise<NetworkNamespace | undefined> {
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
          resolve(new NetworkNamespace(Number(pid.toString())));
        } catch {
          resolve(undefined);
        }
        maker.stdin.destroy();
      });
    });
  }

  /** The arguments by which `nsenter` joins it. Only root can join without its user namespace. */
  joinArguments(withUserNamespace: boolean): string[] {
    const descriptors = `/proc/${process.pid}/fd`;
    const user = [`--user=${descriptors}/${this.#userFd}`, "--preserve-credentials"];
    return [...(withUserNamespace ? user : []), `--net=${descriptors}/${this.#networkFd}`];
  }

  close(): void {
    closeSync(this.#userFd);
    closeSync(this.#networkFd);
  }
}
