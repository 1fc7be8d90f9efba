import { expect } from "vitest";
import { applyHunks } from "../../src/patch/apply-hunks.ts";
import { parsePatch } from "../../src/patch/parse.ts";
import { PatchError } from "../../src/patch/patch-error.ts";

export const wrap = (body) => `*** Begin Patch\n${body}\n*** End Patch`;

/** Applies the hunks in `body` to a file named /f. */
export function update(original, body) {
  const [{ hunks }] = parsePatch(wrap(`*** Update File: f\n${body}`));
  return applyHunks(Buffer.from(original), hunks, "/f");
}

/** The message of the PatchError that `action` must throw. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(PatchError);
    return error.message;
  }
  return expect.unreachable("The patch was accepted.");
}

export const numberedLines = (count, name = "line") =>
  Array.from({ length: count }, (_, index) => `${name} ${index + 1}\n`).join("");
