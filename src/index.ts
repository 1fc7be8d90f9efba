// The `tiro-agent` package. Its declarations are frontends/library/api.ts.
import { once } from "./base/async.ts";
import type * as api from "./frontends/library/api.ts";
import type { Threads } from "./frontends/library/threads.ts";

export { TiroError } from "./base/errors.ts";
export { TurnError } from "./frontends/library/errors.ts";

export class Tiro implements api.Tiro {
  /** The engine loads with the first thread, so that importing the package costs little. */
  readonly #threads: () => Promise<Threads>;

  constructor({ env = process.env }: api.TiroOptions = {}) {
    this.#threads = once(async () => {
      const { createEngine } = await import("./wiring.ts");
      const { Threads } = await import("./frontends/library/threads.ts");
      return new Threads(createEngine(env, __dirname));
    });
  }

  async startThread(options: api.ThreadOptions = {}): Promise<api.Thread> {
    return (await this.#threads()).start(options);
  }

  async resumeThread(id: string, options: api.ThreadOptions = {}): Promise<api.Thread> {
    return (await this.#threads()).reopen("resume", id, options);
  }

  async forkThread(id: string, options: api.ThreadOptions = {}): Promise<api.Thread> {
    return (await this.#threads()).reopen("fork", id, options);
  }

  async close(): Promise<void> {
    await (await this.#threads()).close();
  }
}
