import { dirname } from "node:path";
import { Engine } from "../../src/engine/engine.ts";
import { TIRO } from "../support/world.mjs";

const questions = [
  {
    id: "db",
    header: "Database",
    question: "Which one?",
    options: [{ label: "SQLite", description: "small" }],
  },
];

const askTool = {
  name: "ask",
  spec: () => ({ kind: "function", name: "ask", description: "Asks.", parameters: { type: "object" } }),
  parse: (call) => ({
    isExclusive: false,
    plan: (context) => ({
      async run(signal) {
        const answer = await context.inquire({ type: "questions", itemId: call.call_id, questions }, signal);
        return { output: JSON.stringify(answer) };
      },
    }),
  }),
};

const commands = [
  {
    name: "shout",
    summary: "Shouts",
    usage: "TEXT",
    run: (text) => ({ type: "text", text: text.toUpperCase() }),
  },
  { name: "explain", summary: "Explains", run: (text) => ({ type: "input", text: `Explain ${text}.` }) },
];

/** An engine with a feature whose tool `ask` puts a question to the user, and which has two commands. */
export function engineThatAsks(w) {
  const features = [() => ({ tools: () => [askTool], commands })];
  return new Engine({ env: w.env, installation: { distFolder: dirname(TIRO) }, features });
}
