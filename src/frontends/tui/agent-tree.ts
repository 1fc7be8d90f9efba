// A thread's sub-agents, as they stand.
import type { Event } from "../../protocol/events.ts";
import { agentLine, isAtWork } from "../../protocol/extensions/agent-text.ts";
import type { AgentSummary } from "../../protocol/extensions/agents.ts";
import { fit, safeLine } from "./layout.ts";
import { dim } from "./style.ts";
import { type Cell, note, warning } from "./transcript/cell.ts";

const LIVE_AGENTS = 8;

/** By its own name, indented below its parent. */
export function branchOf(agent: AgentSummary): string {
  const names = agent.path.split("/").slice(2);
  return "  ".repeat(names.length - 1) + safeLine(agentLine({ ...agent, path: names.at(-1) ?? "" }));
}

export class AgentTree {
  readonly #atWork = new Map<string, AgentSummary>();

  get isAtWork(): boolean {
    return this.#atWork.size > 0;
  }

  /** Gives the line that tells of an agent's end. */
  follow(event: Event): Cell | undefined {
    if (event.type !== "agentUpdated") return undefined;
    const { agent } = event;
    if (isAtWork(agent)) return void this.#atWork.set(agent.path, agent);
    if (!this.#atWork.delete(agent.path)) return undefined;
    return (agent.state.status === "errored" ? warning : note)(agentLine(agent));
  }

  liveLines(width: number, isTurnRunning: boolean): string[] {
    if (!this.isAtWork) return [];
    const agents = [...this.#atWork.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    const heading = `Agents at work: ${agents.length} · /agents${isTurnRunning ? "" : " · esc to stop them"}`;
    const branches = agents.slice(0, LIVE_AGENTS).map((agent) => `  ${branchOf(agent)}`);
    return ["", ...[dim(heading), ...branches].map((line) => fit(`  ${line}`, width))];
  }
}
