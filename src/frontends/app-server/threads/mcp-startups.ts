// Tells the clients how each thread's MCP servers start.
import type { McpState } from "../../../protocol/extensions/mcp.ts";
import type { LoadedThread } from "./loaded-thread.ts";
import type { Broadcast } from "./loaded-threads.ts";

/** A server that has not been needed yet offers its tools from the cache, so to a client it is ready. */
const STARTUP_STATES: Readonly<Record<McpState, string | undefined>> = {
  notStarted: "ready",
  starting: "starting",
  connected: "ready",
  authenticationRequired: "failed",
  failed: "failed",
  disabled: undefined,
};

export class McpStartups {
  readonly #broadcast: Broadcast;
  readonly #followed = new WeakSet<LoadedThread>();

  constructor(broadcast: Broadcast) {
    this.#broadcast = broadcast;
  }

  /** For as long as the thread has servers. Call it again when it may have got some. */
  follow(thread: LoadedThread): void {
    if (this.#followed.has(thread)) return;
    this.#followed.add(thread);
    // It fails only once the thread has ended.
    this.#watch(thread)
      .catch(() => {})
      .finally(() => this.#followed.delete(thread));
  }

  async #watch({ id: threadId, handle }: LoadedThread): Promise<void> {
    const told = new Map<string, string>();
    let seen = await handle.request("watchMcpServers", {});
    for (; seen; seen = await handle.request("watchMcpServers", { since: seen.revision })) {
      for (const { name, state, error } of seen.servers) {
        const status = STARTUP_STATES[state];
        if (!status || told.get(name) === status) continue;
        told.set(name, status);
        const failureReason = state === "authenticationRequired" ? "reauthenticationRequired" : null;
        const update = { threadId, name, environmentId: null, status, error, failureReason };
        this.#broadcast("mcpServer/startupStatus/updated", update);
      }
    }
  }
}
