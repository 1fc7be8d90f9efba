// `tiro agents`: what a server's threads are doing, and the way into one of them.
import type { ThreadRequest } from "../../protocol/requests.ts";
import type { Activity, OpenThread } from "../app-server/open-threads.ts";
import type { App } from "./app.ts";
import { choose, matching, type Option } from "./dialogs/choice.ts";
import { shortPath } from "./format.ts";
import { safeLine } from "./layout.ts";
import { pickThread } from "./slash/threads.ts";
import { note } from "./transcript/cell.ts";

type Picked = { readonly id: string } | "new" | "stored";

/** The most pressing first. */
const ACTIVITIES: readonly Activity[] = ["needs you", "failed", "working", "idle"];
const OTHERS: readonly Option<Picked>[] = [
  { label: "A new thread", value: "new" },
  { label: "A stored thread…", value: "stored" },
];

/** Undefined if the user leaves. */
export async function pickOpenThread(app: App): Promise<ThreadRequest["start"] | undefined> {
  const { client, transcript, ui } = app;
  if (!client.listOpenThreads)
    transcript.add(note("No daemon is in use, so a turn ends when you quit. /daemon starts one."));
  for (;;) {
    const threads = (await client.listOpenThreads?.()) ?? [];
    const options = [...threads.toSorted(byUrgency).map(optionOf), ...OTHERS];
    const search = (query: string): Option<Picked>[] => matching(options, query);
    const picked = await choose(ui, { title: "Open a thread", options, search });
    if (picked === undefined) return undefined;
    if (picked === "new") return { type: "new" };
    const idOrName = picked === "stored" ? await pickThread(app, "resume") : picked.id;
    if (idOrName !== undefined) return { type: "resume", query: { type: "named", idOrName } };
  }
}

function byUrgency(a: OpenThread, b: OpenThread): number {
  return ACTIVITIES.indexOf(a.activity) - ACTIVITIES.indexOf(b.activity);
}

function optionOf({ id, title, cwd, activity }: OpenThread): Option<Picked> {
  return {
    label: safeLine(title.replace(/\s+/g, " ")),
    detail: `${activity} · ${safeLine(shortPath(cwd))}`,
    value: { id },
  };
}
