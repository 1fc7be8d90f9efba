import { expect } from "vitest";
import { Sessions } from "../../src/frontends/acp/sessions.ts";
import { Conversations } from "../../src/frontends/mcp-server/conversations.ts";
import { openThreadIds } from "../../src/store/thread-lock.ts";
import { test } from "../support/fixtures.ts";
import { engineOf } from "./support.ts";

const EDITOR = { client: { notify: async () => {} }, capabilities: {} };

test.for([
  ["an editor", Sessions, (sessions, cwd) => sessions.start({ cwd }, EDITOR)],
  ["an agent", Conversations, (conversations, cwd) => conversations.start({ cwd }, false)],
])("a thread that is still opening when %s leaves is closed too", async ([, Threads, start], { w }) => {
  await w.model([]);
  const threads = new Threads(engineOf(w), { cwd: w.cwd });
  const starting = start(threads, w.cwd);
  await threads.closeAll();
  await starting;
  expect([...openThreadIds(w.path("~/.tiro"))]).toEqual([]);
  await expect(start(threads, w.cwd)).rejects.toThrow("shutting down");
});
