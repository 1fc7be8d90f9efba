// The built app server. No sample names a command, a path, an address or a provider, so no spoilt one does.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { RpcClient } from "../../../test/app-server/client.mjs";
import { mutateJson } from "../mutate.mjs";
import { requireDeliberate } from "../verdict.mjs";

const THREAD = "the thread's id";
const threadId = THREAD;
const input = [{ type: "text", text: "hi", text_elements: [{ byteRange: { start: 0, end: 1 } }] }];
const schema = { type: "object", properties: { a: { type: "string" } } };
const items = [{ type: "message", role: "user", content: [{ type: "input_text", text: "a" }] }];
const dynamicTools = [{ name: "f", description: "Does.", inputSchema: schema }];
const CALLS = {
  initialize: { clientInfo: { name: "a", version: "1" }, capabilities: { optOutNotificationMethods: [] } },
  "thread/start": { ephemeral: true, sandbox: "read-only", config: { model_verbosity: "low" }, dynamicTools },
  "thread/read": { threadId, includeTurns: true },
  "thread/list": { limit: 5, cursor: null, sortKey: "updated_at", searchTerm: "hi", sourceKinds: ["exec"] },
  "thread/loaded/list": { limit: 5, cursor: "0" },
  "thread/turns/list": { threadId, limit: 5, cursor: null, sortDirection: "asc" },
  "thread/name/set": { threadId, name: "A name" },
  "thread/inject_items": { threadId, items },
  "thread/rollback": { threadId, numTurns: 1 },
  "turn/start": { threadId, input, effort: "low", outputSchema: schema },
  "turn/steer": { threadId, input, expectedTurnId: "a" },
  "turn/interrupt": { threadId, turnId: "a" },
  "model/list": { limit: 2, includeHidden: true },
};
const MESSAGES = [
  ...Object.entries(CALLS).map(([method, params]) => ({ id: "spoilt", method, params })),
  { id: 0, result: { decision: "decline" } },
  { id: 0, error: { code: 1, message: "no" } },
];

function isCall(line) {
  try {
    const { id, method } = JSON.parse(line);
    return id === "spoilt" && typeof method === "string";
  } catch {
    return false;
  }
}

function errorsIn(messages) {
  const errors = messages.map(({ error, params }) => error ?? params?.error ?? params?.turn?.error);
  return errors.flatMap((error) => error?.message ?? []);
}

export async function appServer({ repository }) {
  const options = { stdio: ["pipe", "pipe", "inherit"] };
  const server = spawn(join(repository, "dist/tiro.cjs"), ["app-server"], options);
  server.on("exit", (code) => assert.fail(`the app server exited with ${code}`));
  const client = new RpcClient((line) => server.stdin.write(`${line}\n`));
  client.readLines(server.stdout);
  await client.initialize();
  const { thread } = await client.call("thread/start", { sandbox: "read-only" });

  return {
    make: (dice) => mutateJson(dice.pick(MESSAGES), dice),
    async feed(line) {
      const answer = new Promise((resolve) => {
        const stop = client.watch(({ id }) => id === "spoilt" && resolve(stop()));
        if (!line.split("\n").some(isCall)) resolve(stop());
      });
      server.stdin.write(`${line.replaceAll(THREAD, thread.id)}\n`);
      await Promise.all([answer, client.call("thread/loaded/list")]);
      const errors = errorsIn(client.messages.splice(0));
      for (const message of errors) requireDeliberate(message);
      return errors.length > 0 ? "refused" : "accepted";
    },
  };
}
