import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { Client } from "../../protocol/client.ts";
import type { ThreadRequest } from "../../protocol/requests.ts";
import { checked } from "../common/check.ts";
import { mergeSettings } from "../common/settings.ts";
import type * as api from "./api.ts";
import { checkThreadOptions } from "./options.ts";
import { Thread } from "./thread.ts";

/** The threads of one `Tiro`. */
export class Threads {
  readonly #client: Client;
  /** Those that are still opening too, so that none outlives `close`. */
  readonly #threads = new Set<Promise<Thread>>();
  #isClosed = false;

  constructor(client: Client) {
    this.#client = client;
  }

  async start(options: api.ThreadOptions): Promise<api.Thread> {
    return this.#track({ type: "new" }, options);
  }

  async reopen(type: "resume" | "fork", id: string, options: api.ThreadOptions): Promise<api.Thread> {
    const idOrName = checked("The thread's id", v.string(), id);
    return this.#track({ type, query: { type: "named", idOrName } }, options);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#threads].map(async (thread) => (await thread).close()));
  }

  #track(start: ThreadRequest["start"], options: api.ThreadOptions): Promise<Thread> {
    if (this.#isClosed) throw new TiroError("This Tiro is closed. Make a new one.");
    checkThreadOptions(options);
    const forget = (): void => void this.#threads.delete(opening);
    const opening: Promise<Thread> = this.#open(start, options, forget);
    this.#threads.add(opening);
    opening.catch(forget);
    return opening;
  }

  async #open(
    start: ThreadRequest["start"],
    options: api.ThreadOptions,
    onClosed: () => void,
  ): Promise<Thread> {
    const { model, sandbox, approvalPolicy, profile, config, instructions, tools } = options;
    const flags = mergeSettings(config, { model, sandbox_mode: sandbox, approval_policy: approvalPolicy });
    const cwd = options.cwd ?? (await this.#folderOf(start));
    const handle = await this.#client.startThread(
      { cwd, profile, flags },
      {
        start,
        instructions,
        tools: tools?.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
        ephemeral: options.ephemeral ?? false,
        isAttended: options.onApproval !== undefined || options.onQuestion !== undefined,
        hearsOnlyTurns: true,
        source: "library",
      },
    );
    return new Thread(handle, options, onClosed);
  }

  async #folderOf(start: ThreadRequest["start"]): Promise<string> {
    if (start.type === "new") return ".";
    return (await this.#client.request("describeThread", { query: start.query })).cwd;
  }
}
