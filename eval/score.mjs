// Counts what an attempt cost, and prints the counts as a table.
import { stepUsages } from "../live/rollout.mjs";

const EDIT_TOOLS = ["apply_patch", "edit_file", "write_file"];
const COLUMNS = {
  solved: "solved",
  steps: "steps",
  failedEdits: "failed edits",
  inputTokens: "tokens in",
  cachedTokens: "cached",
  outputTokens: "tokens out",
  seconds: "seconds",
};
const NAME_WIDTH = 20;

const sum = (rows, key) => rows.reduce((total, row) => total + (row[key] ?? 0), 0);

/** An edit fails either before it is planned, which is recorded as a decision, or as a file change. */
function failedEdits(world, run) {
  const unplanned = world
    .decisions()
    .filter(
      ({ kind, outcome, subject }) => kind === "call" && outcome === "failed" && EDIT_TOOLS.includes(subject),
    );
  const unapplied = run.items.filter(({ type, status }) => type === "file_change" && status !== "completed");
  return unplanned.length + unapplied.length;
}

function endOf({ run, timedOut, stepCount }, maxSteps) {
  if (run.events.at(-1)?.type === "turn.completed") return "";
  if (timedOut) return "time limit";
  return stepCount >= maxSteps ? "step limit" : "error";
}

export function score(world, outcome, { solved, maxSteps }) {
  const usages = stepUsages(world);
  return {
    solved: solved ? 1 : 0,
    steps: outcome.stepCount,
    failedEdits: failedEdits(world, outcome.run),
    inputTokens: sum(usages, "input_tokens"),
    cachedTokens: sum(usages, "cached_input_tokens"),
    outputTokens: sum(usages, "output_tokens"),
    seconds: Math.round(outcome.run.elapsedMs / 1000),
    end: endOf(outcome, maxSteps),
  };
}

export function total(scores) {
  return Object.fromEntries(Object.keys(COLUMNS).map((key) => [key, sum(scores, key)]));
}

export function tableRow(name, cells = COLUMNS) {
  const numbers = Object.entries(COLUMNS).map(([key, title]) =>
    String(cells[key]).padStart(title.length + 2),
  );
  return `${name.padEnd(NAME_WIDTH)}${numbers.join("")}  ${cells.end ?? ""}`.trimEnd();
}
