import { TiroError } from "../../../base/errors.ts";
import type { AgentSummary } from "../../../protocol/extensions/agents.ts";
import type { StoredTurn } from "../../../protocol/stored-threads.ts";
import { branchOf } from "../agent-tree.ts";
import type { App } from "../app.ts";
import { choose } from "../dialogs/choice.ts";
import { page } from "../dialogs/pager.ts";
import type { Action } from "../keys/actions.ts";
import { safeLine } from "../layout.ts";
import { failure, note, type View } from "../transcript/cell.ts";
import { itemLines } from "../transcript/items.ts";

const EXITS = { "chat.previous_agent": "previous agent", "chat.next_agent": "next agent" };

/** Lists the sub-agents, and opens the transcript of the one that is picked. */
export async function showAgents(app: App): Promise<void> {
  const agents = await app.session.thread.request("listAgents", {});
  if (agents.length === 0) return app.transcript.add(note("This thread has no sub-agents."));
  const options = agents.map((agent, index) => ({ label: branchOf(agent), value: index }));
  const index = await choose(app.ui, { title: "Open a sub-agent", options });
  if (index !== undefined) await walk(app, agents, index);
}

/** The thread and its sub-agents make a ring. This takes a step along it. */
export async function visitAgents(app: App, step: number): Promise<void> {
  const agents = await app.session.thread.request("listAgents", {});
  await walk(app, agents, step > 0 ? 0 : agents.length - 1);
}

async function walk(app: App, agents: readonly AgentSummary[], first: number): Promise<void> {
  for (let index = first, agent = agents[first]; agent; agent = agents[index]) {
    const exit = await showAgent(app, agent);
    if (!exit) return;
    index += exit === "chat.next_agent" ? 1 : -1;
  }
}

async function showAgent({ session, ui, client }: App, agent: AgentSummary): Promise<Action | undefined> {
  if (session.thread.info.path === null)
    throw new TiroError("This thread is ephemeral, so its agents' transcripts are not stored.");
  const { turns, summary } = await client.request("readThread", {
    query: { type: "named", idOrName: agent.threadId },
  });
  return page(ui, {
    title: safeLine(agent.path),
    lines: (width) => turns.flatMap((turn) => turnLines(turn, { width, cwd: summary.cwd, isFull: true })),
    startsAtEnd: true,
    exits: EXITS,
  });
}

function turnLines({ items, error, status }: StoredTurn, view: View): string[] {
  const blocks = items.map((item) => itemLines(item, view));
  if (error) blocks.push(failure(error.message)(view));
  if (status === "interrupted") blocks.push(note("Interrupted")(view));
  if (status === "inProgress") blocks.push(note("Still at work")(view));
  return blocks.filter((lines) => lines.length > 0).flatMap((lines) => ["", ...lines]);
}
