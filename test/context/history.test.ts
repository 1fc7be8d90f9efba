import fc from "fast-check";
import { expect, test } from "vitest";
import { History } from "../../src/context/history.ts";
import { textMessage, textOf } from "../../src/protocol/history.ts";

const id = fc.constantFrom("a", "b", "c");
const entry = fc.oneof(
  fc.record({
    type: fc.constant("function_call"),
    call_id: id,
    name: fc.constantFrom("tool", "", "bad\0name"),
    arguments: fc.constantFrom("{}", '{"cut', "", "[]"),
  }),
  fc.record({ type: fc.constant("function_call_output"), call_id: id, output: fc.string() }),
  fc.constant(textMessage("user", "hello")),
);
// Cloned, since stored entries are distinct objects even when they are equal.
const storedEntries = fc
  .array(entry, { maxLength: 12 })
  .map((entries) => entries.map((each) => ({ ...each })));

function restored(entries) {
  const history = new History(100);
  history.restore(entries);
  return history.entries;
}

test("any stored history comes back with one result for each call, in a form that servers accept", () => {
  const property = fc.property(storedEntries, (stored) => {
    const open = [];
    for (const { type, call_id, name, arguments: json } of restored(stored)) {
      if (type === "function_call") {
        open.push(call_id);
        expect([name, JSON.parse(json)]).toEqual([expect.stringMatching(/^\w+$/), {}]);
      } else if (type === "function_call_output") {
        expect(open).toContain(call_id);
        open.splice(open.indexOf(call_id), 1);
      }
    }
    expect(open).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a later turn does not change how the earlier ones are repaired", () => {
  const property = fc.property(storedEntries, (stored) => {
    const before = restored(stored);
    const call = { type: "function_call", call_id: "a", name: "tool", arguments: "{}" };
    const nextTurn = [
      textMessage("user", "next"),
      call,
      { type: "function_call_output", call_id: "a", output: "" },
    ];
    expect(restored([...stored, ...nextTurn])).toEqual([...before, ...nextTurn]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("an oversized result is cut as it enters, and the cut is a decision", () => {
  const history = new History(1000);
  const ruling = history.append({ type: "function_call_output", call_id: "a", output: "x".repeat(100_000) });
  expect(history.entries[0].output).toMatch(/^x{2400}…23800 tokens truncated…x{2400}$/);
  expect(ruling).toMatchObject({ kind: "output", outcome: "cut" });
});

test("a result in parts is cut as one text, in its middle, and keeps its images", () => {
  const image = { type: "input_image", image_url: `data:image/png;base64,${"A".repeat(2000)}` };
  const text = fc.string({ unit: fc.constantFrom("a", "語", "😀"), maxLength: 300, size: "max" });
  const part = fc.oneof(fc.constant(image), fc.record({ type: fc.constant("input_text"), text }));
  const property = fc.property(fc.array(part, { maxLength: 20 }), (output) => {
    const history = new History(100);
    const ruling = history.append({ type: "function_call_output", call_id: "a", output });
    const kept = history.entries[0].output;
    const whole = textOf(output, "");
    const [head, tail = "", ...more] = textOf(kept, "").split(/…\d+ tokens truncated…/);

    expect([whole.startsWith(head), whole.endsWith(tail), more]).toEqual([true, true, []]);
    expect(Math.abs(Buffer.byteLength(head + tail) - Math.min(Buffer.byteLength(whole), 1200))).toBeLessThan(
      4,
    );
    expect(kept.filter((each) => each === image)).toEqual(output.filter((each) => each === image));
    expect(ruling?.outcome).toBe(Buffer.byteLength(whole) > 1200 ? "cut" : undefined);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
