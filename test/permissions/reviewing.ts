import { say, shell } from "../support/scripted-model.mjs";

export const escalate = (name) =>
  shell(`touch ~/${name}`, { sandbox_permissions: "require_escalated", justification: "needed" });
export const verdict = (outcome, more = {}) =>
  say(JSON.stringify({ outcome, rationale: `because-${outcome}`, ...more }));

/** One script for a server that plays the agent, the reviewer and the scorer, each with steps of its own. */
export function castOf(scripts) {
  const requests = { agent: [], reviewer: [], scorer: [] };
  const script = (request) => {
    const instructions = request.body.input[0].content[0].text;
    const role =
      (/^You review/.test(instructions) && "reviewer") ||
      (/^You watch/.test(instructions) && "scorer") ||
      "agent";
    const index = requests[role].push(request) - 1;
    return scripts[role]?.[index] ?? say("done");
  };
  return { requests, script };
}

export async function models(w, scripts, tables = "", top = "") {
  const { requests, script } = castOf(scripts);
  await w.model(script, { top, tables, provider: "request_max_retries = 0" });
  return requests;
}
