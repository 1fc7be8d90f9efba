import type { KnownSetups } from "../../sandbox/linux/probe.ts";
import type { FifoPool } from "./fifo-pool.ts";
import type { JanitorShell } from "./janitor-shell.ts";
import type { LoginCaptures } from "./login-environment.ts";

interface Closable {
  /** Whether it has ended by itself, so that the next user needs a new one. */
  readonly isGone?: boolean;
  close(): Promise<void> | void;
}

export interface Lease<T> {
  readonly value: T;
  /** The last user's release closes the value. */
  release(): Promise<void>;
}

/** One value for each key, open for as long as somebody uses it. */
export class Leases<T extends Closable> {
  readonly #entries = new Map<string, { readonly value: T; readonly users: Set<Lease<T>> }>();

  take(keyParts: readonly unknown[], open: () => T): Lease<T> {
    const key = JSON.stringify(keyParts);
    const known = this.#entries.get(key);
    const entry = known && !known.value.isGone ? known : { value: open(), users: new Set<Lease<T>>() };
    this.#entries.set(key, entry);
    const lease: Lease<T> = {
      value: entry.value,
      release: async () => {
        if (!entry.users.delete(lease) || entry.users.size > 0) return;
        if (this.#entries.get(key) === entry) this.#entries.delete(key);
        await entry.value.close();
      },
    };
    entry.users.add(lease);
    return lease;
  }
}

/**
 * What the threads of one engine share to run commands. Each part is keyed by all that went into it, so no thread
 * gets what came from a program that it does not trust.
 */
export class Commons {
  readonly janitors = new Leases<JanitorShell>();
  readonly fifos = new Leases<FifoPool>();
  readonly setups: KnownSetups = new Map();
  readonly logins: LoginCaptures = new Map();
}
