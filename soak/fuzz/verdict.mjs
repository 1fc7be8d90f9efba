import assert from "node:assert/strict";

/** What the engine's own errors say. They reach a client as text, which is all that is left to tell them by. */
const CRASH =
  /This is a bug|Maximum call stack|is not (a function|iterable|defined)|Cannot (read|set) propert|Cannot (convert|destructure|use 'in')|Invalid (array length|string length|time value)|URI malformed|must be of type|is out of range\. It must/;

export function requireDeliberate(message) {
  assert.doesNotMatch(message.slice(0, 2000), CRASH);
}

/** "accepted", or "refused" if `work` throws an error of the class `Deliberate`. Any other error is thrown on. */
export async function verdictOn(work, Deliberate) {
  try {
    await work();
    return "accepted";
  } catch (error) {
    if (!(error instanceof Deliberate)) throw error;
    return "refused";
  }
}
