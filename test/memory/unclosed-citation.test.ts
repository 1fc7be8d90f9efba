import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";

test("with memory off, an answer that only names the citation's tag is shown to its end", async ({ w }) => {
  const text = 'The parser looks for "<memory_citation>" in each line, and then for </';
  await w.model([say(text)]);
  const client = await openClient(w);
  await client.run("go");
  expect(client.seen.findLast(({ item }) => item?.type === "agentMessage").item.text).toBe(text);
  expect(client.seen.flatMap(({ delta }) => delta ?? []).join("")).toBe(text);
});
