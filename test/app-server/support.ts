import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { findHomes } from "../../src/config/homes.ts";
import { Server } from "../../src/frontends/app-server/server.ts";
import { createEngine } from "../../src/wiring.ts";
import { TIRO, World } from "../support/world.mjs";
import { RpcClient } from "./client.mjs";

export const COMMAND_APPROVAL = "item/commandExecution/requestApproval";
export const ESCALATED = { sandbox_permissions: "require_escalated", justification: "to test" };

export function newWorld() {
  const w = new World();
  onTestFinished(() => w.close());
  return w;
}

/** A server in this process, with a scripted model and one client. */
export async function openServer(script = [], options = {}) {
  const w = newWorld();
  const model = await w.model(script, options);
  const engine = createEngine(w.env, dirname(TIRO));
  if (options.requirements) w.write("~/etc/tiro/requirements.toml", options.requirements);
  const config = { cwd: w.cwd, ...(options.requirements && { systemFolder: w.path("~/etc") }) };
  const server = new Server({ engine, homes: findHomes(w.env), config });
  onTestFinished(() => server.stop());

  function connect(link = {}) {
    const client = new RpcClient((line) => queueMicrotask(() => connection.receive(line)));
    const connection = server.connect({
      send: (line) => client.receive(line),
      backlogBytes: () => 0,
      drop() {},
      ...link,
    });
    return Object.assign(client, { connection });
  }
  return { w, model, server, connect, client: await connect().initialize() };
}

/** A script step that answers once `release` has been called. `reached` resolves when its request has come. */
export function heldStep(step) {
  const held = {};
  const released = new Promise((resolve) => Object.assign(held, { release: resolve }));
  held.reached = new Promise((resolve) => {
    held.step = async () => {
      resolve();
      await released;
      return step;
    };
  });
  return held;
}
