import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { toPrompt } from "../../src/model/embedded/prompt.ts";
import { textMessage } from "../../src/protocol/history.ts";
import { chat, say } from "../support/scripted-model.mjs";
import { ANTHROPIC, message, text } from "./messages-server.ts";
import { ask, attempt, CHAT, PLAIN, requestWith, scripted } from "./support.ts";
import { overWebSocket } from "./websocket-server.ts";

const TRIGGER = { type: "opaque", item: { type: "compaction_trigger" } };
const SUMMARY = { type: "compaction", id: "cmp_1", encrypted_content: "sealed" };
const WIRES = {
  responses: [{}, say("ok")],
  "plain responses": [PLAIN, say("ok")],
  chat: [CHAT, chat([{ content: "ok" }])],
  anthropic: [ANTHROPIC, message([text("ok")])],
};

test.each(["gpt-5.5", "gpt-6.3-astra"])(
  "%s gets the trigger, and its summary comes back whole",
  async (slug) => {
    const { request, entries, outcome } = await attempt(
      SUMMARY,
      { slug },
      { history: [textMessage("user", "hi"), TRIGGER] },
    );
    expect(request.body.input.at(-1)).toEqual(TRIGGER.item);
    expect([outcome, entries]).toEqual(["completed", [{ type: "opaque", item: SUMMARY }]]);
  },
);

test("over a WebSocket the trigger goes alone, and the whole input follows", async () => {
  const { model, frames } = await overWebSocket([say("ok"), SUMMARY]);
  const history = [textMessage("user", "hi")];
  const first = await ask(model, { history });
  const { entries } = await ask(model, { history: [...history, ...first.entries, TRIGGER] });
  await ask(model, { history: [...history, ...entries] });
  expect(frames[1]).toMatchObject({ previous_response_id: "resp_1", input: [TRIGGER.item] });
  expect(frames[2].previous_response_id).toBeUndefined();
  expect(frames[2].input).toMatchObject([{ role: "developer" }, { role: "user" }, SUMMARY]);
});

test("a summary goes to no other wire", async () => {
  const history = [textMessage("user", "hi"), { type: "opaque", item: SUMMARY }, textMessage("user", "on")];
  for (const [options, ok] of Object.values(WIRES).slice(1))
    expect((await attempt(ok, options, { history })).request.text).not.toMatch(/sealed|compaction/);
  expect(JSON.stringify(toPrompt(requestWith({ history }), "embedded/m"))).not.toContain("sealed");
});

test.each(Object.entries(WIRES))(
  "on %s a replaced history is encoded afresh, and let go",
  async (_wire, [options, ok]) => {
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc");
    const { model, requests } = await scripted(() => ok, options);
    const kept = textMessage("user", "kept");
    async function sendWithAnother(words) {
      const entry = textMessage("user", words);
      await ask(model, { history: [kept, entry] });
      return new WeakRef(entry);
    }
    const dropped = [await sendWithAnother("rewound"), await sendWithAnother("compacted")];
    expect(requests[1].text).not.toContain("rewound");
    await ask(model, { history: [textMessage("user", "summary"), kept] });
    expect(requests[2].text).toMatch(/summary.*kept/);
    expect(requests[2].text).not.toContain("compacted");

    await expect
      .poll(
        async () => {
          await setImmediate();
          collect();
          return dropped.map((reference) => reference.deref());
        },
        { timeout: 10_000 },
      )
      .toEqual([undefined, undefined]);
    expect((await ask(model, { history: [kept] })).outcome).toBe("completed");
  },
);
