import fc from "fast-check";
import { expect, test } from "vitest";
import { firstOccurrence, occurrences } from "../../src/patch/occurrences.ts";

const textOf = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom("a", "a", "b", "😀"), minLength, maxLength, size: "max" });

test("a repetitive text has the occurrences that trying each place finds", () => {
  const property = fc.property(textOf(0, 60), textOf(1, 5), (text, wanted) => {
    const places = Array.from({ length: text.length }, (_, index) => index);
    expect([...occurrences(text, wanted)]).toEqual(places.filter((index) => text.startsWith(wanted, index)));
    expect(firstOccurrence(text, wanted)).toBe(text.indexOf(wanted));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
