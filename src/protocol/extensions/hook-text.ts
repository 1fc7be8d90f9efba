// Hooks as numbered text, and the numbers read back: the same on the command line and after `/hooks`.
import { TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import type { HookInfo } from "./hooks.ts";

export function hooksAsText(hooks: readonly HookInfo[]): string {
  const entries = hooks.map(({ event, matcher, trust, command, file, scripts }, index) => {
    const lines = [`$ ${command}`, `in ${file}`, ...scripts.map((script) => `with the content of ${script}`)];
    const heading = `${index + 1}. ${event}${matcher ? ` (${matcher})` : ""}: ${trust}`;
    return [heading, ...lines].map(printableLine).join("\n   ");
  });
  return entries.join("\n") || "There are no hooks.";
}

/** `words` are numbers from the list, or `all` for each hook that waits for trust. */
export function chosenKeys(hooks: readonly HookInfo[], words: readonly string[]): string[] {
  if (words.length === 0) throw new TiroError("Say which hooks to trust: their numbers in the list, or all.");
  return words.flatMap((word) => {
    const waiting = hooks.filter(({ trust }) => trust === "untrusted" || trust === "modified");
    if (word === "all") return waiting.map(({ key }) => key);
    const hook = hooks.find(({ key }, index) => word === key || word === String(index + 1));
    if (!hook) throw new TiroError(`No hook has the number or key "${word}".`);
    return [hook.key];
  });
}
