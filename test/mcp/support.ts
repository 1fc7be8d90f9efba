import { onTestFinished } from "vitest";
import { openClient } from "../support/engine.ts";
import { call } from "../support/scripted-model.mjs";
import { World } from "../support/world.mjs";

/** A model with no tool search of its own. */
export const PLAIN_MODEL = "some-open-model";

export function newWorld() {
  const w = new World();
  onTestFinished(() => w.close());
  return w;
}

export const mcpCall = (server, name, input = {}) => ({ ...call(name, input), namespace: `mcp__${server}` });

/** A thread in this process. */
export async function openThread(w, script, options, request = {}) {
  const { requests } = await w.model(script, options);
  const client = await openClient(w, {}, request);
  return Object.assign(client, {
    requests,
    outputs: () => requests.at(-1).outputs,
    warnings: () => client.seen.flatMap((event) => (event.type === "warning" ? event.message : [])),
    items: () =>
      client.seen.flatMap(({ type, item }) =>
        type === "itemCompleted" && item.type === "mcpToolCall" ? item : [],
      ),
  });
}

/** The names that a Responses request declares, with each namespace joined to its tools. */
export function declared(request) {
  return request.body.tools.flatMap(
    (tool) => tool.tools?.map(({ name }) => `${tool.name}__${name}`) ?? tool.name ?? tool.type,
  );
}

export const linesOf = (w, name) => (w.exists(name) ? w.read(name).trim().split("\n") : []);
