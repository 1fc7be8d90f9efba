import fc from "fast-check";
import { expect, test } from "vitest";
import { ResponseItems } from "../../src/engine/response-items.ts";

/** Streams the pieces as one message. */
function show(pieces, { completes = true, streams = true } = {}) {
  const [events, cited] = [[], []];
  const spans = [
    { tag: "plan", isPlan: true },
    { tag: "cite", onText: (text) => cited.push(text) },
  ];
  const items = new ResponseItems({ emit: (event) => events.push(event) }, spans);
  if (streams) for (const piece of pieces) items.delta("m", "agentMessage", piece);
  const content = [{ type: "output_text", text: pieces.join("") }];
  if (completes) items.complete("m", { type: "message", role: "assistant", content });
  items.cutShort();

  const itemsOf = (type) => events.filter((event) => event.type === type).map(({ item }) => item);
  const done = itemsOf("itemCompleted");
  const streamed = (id) => events.flatMap((event) => (event.itemId === id ? event.delta : [])).join("");
  const texts = done.map(({ type, text }) => `${type}: ${text}`);
  return { started: itemsOf("itemStarted"), done, texts, cited, streamed };
}

test.each([
  ["Done.\n<cite>a</cite>", ["agentMessage: Done."], ["a"]],
  ["Here.\n<plan>\n1. Go<cite>a</cite>\n</plan>", ["agentMessage: Here.", "plan: 1. Go"], ["a"]],
  ["One<cite>a</cite>, two.", ["agentMessage: One, two."], ["a"]],
  ["<plan>\nOnly\n</plan>\n", ["plan: Only"], []],
  ["Done.<cite>never closed", ["agentMessage: Done."], ["never closed"]],
  ["<plan>never closed", ["plan: never closed"], []],
  ["a < b, </cite> and <ci", ["agentMessage: a < b, </cite> and <ci"], []],
  ["Use `<plan>` tags.", ["agentMessage: Use `<plan>` tags."], []],
  ["x<cite><plan>a</plan></cite>", ["agentMessage: x"], ["<plan>a</plan>"]],
])("%j is shown without its spans", (answer, texts, cited) => {
  expect(show([...answer])).toMatchObject({ texts, cited });
  expect(show([answer], { streams: false })).toMatchObject({ texts, cited });
});

test("a stream that breaks off shows no half tag, and marks its plan", () => {
  const { done, cited } = show(["<plan>Step<cite>a</cite></pl"], { completes: false });
  expect(done).toEqual([{ type: "plan", id: "m-plan", text: "Step", cutShort: true }]);
  expect(cited).toEqual([]);
});

test("however an answer is cut, each item starts once and streams its final text", () => {
  const word = fc.constantFrom("<plan>", "</plan>", "<cite>", "</cite>", "<", "<pl", "`", "a", "\n", " ");
  const property = fc.property(
    fc.array(word, { size: "medium" }),
    fc.integer({ min: 1, max: 9 }),
    (words, size) => {
      const answer = `${words.join("")}\n`;
      const cut = show(answer.match(new RegExp(`.{1,${size}}`, "gs")) ?? []);
      const whole = show([answer]);
      expect([cut.done, cut.cited]).toEqual([whole.done, whole.cited]);
      expect(cut.started.map(({ id }) => id).sort()).toEqual(cut.done.map(({ id }) => id).sort());
      for (const { id, text } of cut.done) expect(cut.streamed(id)).toBe(text);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
