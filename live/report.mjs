// Tells what happened in an attempt.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One short line, with the control characters that a model may write escaped. */
function excerpt(text) {
  const escaped = text.replace(/\p{Cc}/gu, (character) =>
    character === "\n" ? "\\n" : `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
  return escaped.length > 400 ? `${escaped.slice(0, 400)}...` : escaped;
}

function problemsOf({ run, timedOut }) {
  if (timedOut) return ["The time limit ended the run. See --help for how to raise it."];
  if (run.code === 0) return [];
  return [run.events.at(-1)?.error?.message ?? `Tiro exited with ${run.code}: ${run.stderr}`];
}

export function describeAttempt(outcome) {
  const { run, stepCount, calls, checks = {} } = outcome;
  const messages = run.items.filter((item) => item.type === "agent_message");
  const rows = [
    ...calls.flatMap((call) => [
      ["call", `${call.name} ${call.input}`],
      ["result", call.result ?? "(none)"],
    ]),
    ...messages.map((message) => ["said", message.text]),
    ...problemsOf(outcome).map((problem) => ["error", problem]),
    ["took", `${Math.round(run.elapsedMs / 1000)} s; steps: ${stepCount}`],
    ...Object.entries(checks).map(([statement, holds]) => [holds ? "ok" : "FAILED", statement]),
  ];
  return rows.map(([label, text]) => `  ${label.padEnd(8)}${excerpt(text)}`).join("\n");
}

/** Saves the traffic's bodies and Tiro's output in a new private folder. Headers, which hold the key, are left out. */
export function saveRecord({ run, steps }) {
  const folder = fs.mkdtempSync(join(tmpdir(), "tiro-live-"));
  fs.writeFileSync(join(folder, "events.jsonl"), run.stdout);
  fs.writeFileSync(join(folder, "stderr.txt"), run.stderr);
  for (const [index, step] of steps.entries()) {
    fs.writeFileSync(join(folder, `${index + 1}-request.json`), step.request);
    fs.writeFileSync(join(folder, `${index + 1}-reply.txt`), step.reply);
  }
  return folder;
}
