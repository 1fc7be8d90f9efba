// A provider's current key: the configured one, or what its token command last printed.
import { abortable } from "../../base/async.ts";
import type { ProcessEnv, ProviderConfig, TokenCommand } from "../../config/config.ts";

export class Credentials {
  readonly #auth: ProviderConfig["auth"];
  readonly #env: ProcessEnv;
  readonly #used = new Set<string>();
  #cached: { readonly token: string; readonly expiresAt: number } | undefined;
  #running: Promise<string> | undefined;

  constructor(auth: ProviderConfig["auth"], env: ProcessEnv) {
    this.#auth = auth;
    this.#env = env;
    if (auth.type === "bearer") this.#used.add(auth.token.trim());
  }

  /** Every key that has been used, since a server may repeat an old one. */
  get secrets(): string[] {
    return [...this.#used];
  }

  async key(signal: AbortSignal): Promise<string | undefined> {
    const auth = this.#auth;
    if (auth.type !== "command") return auth.type === "bearer" ? auth.token : undefined;
    // The run belongs to the request that began it. If that is interrupted, the next in line runs its own.
    while (this.#running !== undefined) await abortable(Promise.allSettled([this.#running]), signal);
    if (this.#cached && Date.now() < this.#cached.expiresAt) return this.#cached.token;
    this.#running = this.#run(auth, signal).finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  /** Forgets a key that the server has refused. False if there is no other to be had. */
  discard(key: string | undefined): boolean {
    if (this.#cached?.token === key) this.#cached = undefined;
    return this.#auth.type === "command";
  }

  async #run(auth: TokenCommand, signal: AbortSignal): Promise<string> {
    const { runTokenCommand } = await import("./token-command.ts");
    const token = await runTokenCommand(auth, this.#env, signal);
    // With an interval of zero, only a refusal renews it.
    this.#cached = { token, expiresAt: Date.now() + (auth.refreshIntervalMs || Number.POSITIVE_INFINITY) };
    this.#used.add(token);
    return token;
  }
}
