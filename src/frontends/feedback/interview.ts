// Asks at the terminal what the flags left open.
import { createInterface } from "node:readline";
import { printable } from "../../base/printable.ts";
import {
  FEEDBACK_CATEGORIES,
  type FeedbackChoice,
  type FeedbackPart,
  type FeedbackPartName,
} from "../../protocol/extensions/feedback.ts";

type Ask = (question: string) => Promise<string>;

class InputEnded extends Error {}

/** Undefined if the user leaves with Ctrl+C or Ctrl+D. */
export async function interview(
  offered: readonly FeedbackPart[],
  given: { readonly category?: string; readonly note?: string },
): Promise<FeedbackChoice | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const lines = terminal[Symbol.asyncIterator]();
  const ask: Ask = async (question) => {
    terminal.setPrompt(question);
    terminal.prompt();
    const line = await lines.next();
    if (line.done) throw new InputEnded();
    return line.value.trim();
  };
  try {
    const category = given.category ?? (await askCategory(ask));
    const parts: FeedbackPartName[] = [];
    for (const part of offered) if (await isWanted(part, ask)) parts.push(part.name);
    return { category, parts, note: given.note ?? (await ask("What happened? ")) };
  } catch (error) {
    if (!(error instanceof InputEnded)) throw error;
    process.stdout.write("\n");
    return undefined;
  } finally {
    terminal.close();
  }
}

async function askCategory(ask: Ask): Promise<string> {
  const names = Object.keys(FEEDBACK_CATEGORIES);
  for (const [index, [name, meaning]] of Object.entries(FEEDBACK_CATEGORIES).entries())
    process.stdout.write(`  ${index + 1} ${name.padEnd(13)} ${meaning}\n`);
  for (;;) {
    const answer = await ask(`What is it about? [1-${names.length}] `);
    const category = names.find((name, index) => answer === name || answer === String(index + 1));
    if (category) return category;
  }
}

async function isWanted({ name, text }: FeedbackPart, ask: Ask): Promise<boolean> {
  for (;;) {
    const answer = (await ask(`Include ${name}? [y/N, or v to view] `)).toLowerCase();
    if (answer !== "v") return answer === "y" || answer === "yes";
    process.stdout.write(printable(text));
  }
}
