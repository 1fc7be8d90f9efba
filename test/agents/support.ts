import { EventEmitter, once } from "node:events";
import { call, say, streamItems } from "../support/scripted-model.mjs";

export const V2 = { tables: "[features]\nmulti_agent_v2 = true" };
export const DEEP = "[agents]\nmax_depth = 2";

export const spawn = (task_name, fields = {}) =>
  call("spawn_agent", { task_name, message: `task of ${task_name}`, fork_turns: "none", ...fields });
export const spawnV1 = (fields = {}) => call("spawn_agent", { message: "a task", ...fields });
export const wait = (fields = {}) => call("wait_agent", fields);
export const idIn = (request, index = 0) => JSON.parse(request.outputs[index]).agent_id;

/** A step whose response never ends. */
export const hang = (_request, response) => void streamItems(response, []);

/** The last part of the path of the agent that made a request. */
export function nameOf(request) {
  const paths = [...request.said("developer").matchAll(/You are the sub-agent \S*\/(\w+)/g)];
  return paths.at(-1)?.[1] ?? "root";
}

/** A script with a list of steps for each agent. `asked` has each one's requests. */
export function family(steps) {
  const asked = Object.fromEntries(Object.keys(steps).map((name) => [name, []]));
  const script = (request) => {
    const name = nameOf(request);
    asked[name] ??= [];
    const index = asked[name].push(request) - 1;
    return steps[name]?.[index] ?? say(`${name} is done`);
  };
  return { script, asked };
}

/** A step that waits until `open` is called. */
export function gated(step) {
  const gate = new EventEmitter();
  const opened = once(gate, "open");
  return Object.assign(() => opened.then(() => step), { open: () => void gate.emit("open") });
}

/** The mail in a request, one text for each letter. */
export function mailIn(request) {
  return request.said("user").match(/<subagent_notification>\n.*?\n<\/subagent_notification>/gs) ?? [];
}

/** Reads on until an agent has this status. */
export async function reaches(client, path, status) {
  const latest = () => client.seen.findLast(({ agent }) => agent?.path === path)?.agent;
  while (latest()?.state.status !== status) await client.next("agentUpdated");
  return latest();
}
