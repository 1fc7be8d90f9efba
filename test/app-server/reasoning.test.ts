import { expect, test } from "vitest";
import { chat, say, sendData } from "../support/scripted-model.mjs";
import { openServer } from "./support.ts";

async function reasoningHeard(step, options) {
  const { client } = await openServer([step], options);
  await client.turn(await client.startThread());
  const deltas = client.messages.filter(({ method }) => /^item\/reasoning\/.*Delta$/.test(method));
  return deltas.map(({ method, params }) => [method.split("/")[2], params.delta, params.contentIndex]);
}

test("a summary and the reasoning itself stream apart", async () => {
  const step = (_request, response) => {
    sendData(response, { type: "response.reasoning_summary_text.delta", delta: "short" });
    sendData(response, { type: "response.reasoning_text.delta", delta: "long" });
    return [
      { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "short" }] },
      say("done"),
    ];
  };
  expect(await reasoningHeard(step)).toEqual([
    ["summaryTextDelta", "short", undefined],
    ["textDelta", "long", 0],
  ]);
});

test("a chat model's thoughts are the reasoning itself", async () => {
  const step = chat([{ reasoning_content: "hmm" }, { content: "done" }]);
  expect(await reasoningHeard(step, { wire: "chat" })).toEqual([["textDelta", "hmm", 0]]);
});
