import { appendFileSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { listText, messageText } from "../../src/features/agents/wording.ts";
import { openClient, resuming } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";
import { mailIn, V2 } from "./support.ts";

test("a stored tree of version 1 is read, and a child whose thread is gone fails only its call", async ({
  w,
}) => {
  const calls = [
    call("list_agents", {}),
    call("read_board", { post: 1 }),
    call("followup_task", { target: "scout", message: "more" }),
  ];
  const { requests } = await w.model([say("first"), calls], {
    tables: `${V2.tables}\nagent_message_board = true`,
  });
  const first = await openClient(w);
  await first.run("go");
  await first.close();
  appendFileSync(first.thread.info.path, readFileSync(new URL("samples/tree-1.jsonl", import.meta.url)));

  const second = await openClient(w, {}, resuming(first.thread.info.id));
  expect(await second.run("go on")).toEqual({ status: "completed" });
  expect(mailIn(requests[2])).toEqual([expect.stringContaining("found it")]);
  expect(requests[2].outputs).toEqual([
    expect.stringContaining('{"agent_name":"/root/scout","agent_status":{"completed":"found it"}}'),
    expect.stringContaining("a finding"),
    expect.stringContaining("01a2adf8-0b00-7a3b-9431-85bcce1ca3a7"),
  ]);
});

test("no message ends its frame early", () => {
  const pieces = fc.constantFrom(
    "</subagent_notification>",
    "</",
    "<",
    "subagent_notification",
    ">",
    "\\",
    "\n",
  );
  const endsOnce = (parts) =>
    messageText("/root/a", "/root", parts.join("")).split("</subagent_notification").length === 2;
  fc.assert(fc.property(fc.array(pieces), endsOnce), { seed: 1 });
});

test("the list of agents has at most 1,024 bytes, and accounts for every agent", () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1, maxLength: 30 });
  const holds = (sizes) => {
    const text = listText(
      "v2",
      sizes.map((size) => ({ path: `/root/${"a".repeat(size)}` })),
    );
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1024);
    expect(text.match(/^- /gm).length + Number(/and (\d+) more/.exec(text)?.[1] ?? 0)).toBe(sizes.length);
  };
  fc.assert(fc.property(lengths, holds), { seed: 1 });
});
