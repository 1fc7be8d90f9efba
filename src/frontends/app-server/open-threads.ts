// The threads that a server has open, as a client sees them.
import * as v from "valibot";
import type { RemoteClient } from "./remote-client.ts";

export type Activity = "needs you" | "working" | "failed" | "idle";

export interface OpenThread {
  readonly id: string;
  readonly title: string;
  readonly cwd: string;
  readonly activity: Activity;
}

const Ids = v.object({ data: v.array(v.string()) });
const Status = v.object({ type: v.string(), activeFlags: v.optional(v.array(v.string()), []) });
const Threads = v.object({
  data: v.array(
    v.object({
      id: v.string(),
      name: v.nullish(v.string()),
      preview: v.string(),
      cwd: v.string(),
      status: Status,
    }),
  ),
});

/** The latest first. Those that are ephemeral, or in which nothing was said, are left out. */
export async function listOpenThreads(client: RemoteClient): Promise<OpenThread[]> {
  const { data: ids } = v.parse(Ids, await client.call("thread/loaded/list", {}));
  if (ids.length === 0) return [];
  const listing = { includedThreadIds: ids, limit: ids.length, sortKey: "updated_at" };
  const { data: threads } = v.parse(Threads, await client.call("thread/list", listing));
  return threads.map(({ id, name, preview, cwd, status }) => ({
    id,
    title: name ?? preview,
    cwd,
    activity: activityOf(status),
  }));
}

function activityOf({ type, activeFlags }: v.InferOutput<typeof Status>): Activity {
  if (type === "active") return activeFlags.length > 0 ? "needs you" : "working";
  return type === "systemError" ? "failed" : "idle";
}
