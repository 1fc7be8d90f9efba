import fc from "fast-check";
import { expect } from "vitest";
import { ResponseItems } from "../../src/engine/response-items.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";

const deltasIn = (events) => events.flatMap(({ delta }) => delta ?? []).join("");

test("with memory off a citation is hidden, and the model's history keeps it", async ({ w }) => {
  const { requests } = await w.model([say("Done.<oai-mem-citation>notes.md</oai-mem-citation>\n")]);
  const client = await openClient(w);
  await client.run("one");
  expect(client.seen.findLast(({ item }) => item?.type === "agentMessage").item.text).toBe("Done.");
  expect(deltasIn(client.seen)).toBe("Done.\n");
  await client.run("two");
  expect(requests[1].said("assistant")).toContain("notes.md");
});

test("an answer with no citation is shown to the last space, however it is cut", () => {
  const pieces = fc.array(fc.constantFrom("\n", " ", "a", "<", "<ci", "</cite>", "`<cite>`"), {
    maxLength: 12,
  });
  const property = fc.property(pieces, (deltas) => {
    const events = [];
    const items = new ResponseItems({ emit: (event) => events.push(event) }, [
      { tag: "cite", isStray: true },
    ]);
    const text = deltas.join("");
    for (const delta of deltas) items.delta("m", "agentMessage", delta);
    items.complete("m", { type: "message", role: "assistant", content: [{ type: "output_text", text }] });
    expect([events.at(-1).item.text, deltasIn(events)]).toEqual([text, text]);
  });
  fc.assert(property, { seed: 1 });
});
