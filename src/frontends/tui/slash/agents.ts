import { TiroError } from "../../../base/errors.ts";
import type { StoredTurn } from "../../../protocol/stored-threads.ts";
import { branchOf } from "../agent-tree.ts";
import type { App } from "../app.ts";
import { choose } from "../dialogs/choice.ts";
import { page } from "../dialogs/pager.ts";
import { safeLine } from "../layout.ts";
import { failure, note, type View } from "../transcript/cell.ts";
import { itemLines } from "../transcript/items.ts";

/** Lists the sub-agents, and opens the transcript of the one that is picked. */
export async function showAgents({ session, ui, transcript, client }: App): Promise<void> {
  const agents = await session.thread.request("listAgents", {});
  if (agents.length === 0) return transcript.add(note("This thread has no sub-agents."));
  const options = agents.map((agent) => ({ label: branchOf(agent), value: agent }));
  const agent = await choose(ui, { title: "Open a sub-agent", options });
  if (!agent) return;
  if (session.thread.info.path === null)
    throw new TiroError("This thread is ephemeral, so its agents' transcripts are not stored.");

  const { turns, summary } = await client.request("readThread", {
    query: { type: "named", idOrName: agent.threadId },
  });
  await page(ui, {
    title: safeLine(agent.path),
    lines: (width) => turns.flatMap((turn) => turnLines(turn, { width, cwd: summary.cwd, isFull: true })),
    startsAtEnd: true,
  });
}

function turnLines({ items, error, status }: StoredTurn, view: View): string[] {
  const blocks = items.map((item) => itemLines(item, view));
  if (error) blocks.push(failure(error.message)(view));
  if (status === "interrupted") blocks.push(note("Interrupted")(view));
  if (status === "inProgress") blocks.push(note("Still at work")(view));
  return blocks.filter((lines) => lines.length > 0).flatMap((lines) => ["", ...lines]);
}
