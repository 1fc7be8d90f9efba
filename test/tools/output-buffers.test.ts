import fc from "fast-check";
import { expect, test } from "vitest";
import { truncateMiddle } from "../../src/context/truncate.ts";
import { HeadTailBuffer, KEPT_BYTES } from "../../src/tools/shell/head-tail-buffer.ts";

test("the buffer keeps exactly both ends, however the stream is split", () => {
  const stream = Buffer.from(Array.from({ length: 900_000 }, (_, index) => index).join());
  const property = fc.property(fc.array(fc.nat(700_000), { maxLength: 8 }), (sizes) => {
    const buffer = new HeadTailBuffer();
    let total = 0;
    for (const size of sizes) {
      buffer.append(stream.subarray(total, total + size));
      total += size;
    }
    const half = KEPT_BYTES / 2;
    const expected = [
      stream.subarray(0, Math.min(half, total)),
      stream.subarray(Math.max(half, total - half), total),
    ];
    expect(buffer.bytes().equals(Buffer.concat(expected))).toBe(true);
    expect(buffer.omittedBytes).toBe(total - buffer.bytes().length);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a cut keeps a true start and a true end within the limit, and splits no character", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "世", "😀", "\n"), maxLength: 200 });
  const property = fc.property(text, fc.nat(20), (original, limit) => {
    const [head, tail = ""] = truncateMiddle(original, limit).split(/…\d+ tokens truncated…/);
    expect(original.startsWith(head) && original.endsWith(tail)).toBe(true);
    expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(limit * 4);
    if (Buffer.byteLength(original) <= limit * 4) expect(head).toBe(original);
  });
  fc.assert(property, { seed: 1 });
});
