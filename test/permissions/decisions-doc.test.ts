import { expect, test } from "vitest";
import { DECISION_KINDS } from "../../src/protocol/decision-kinds.ts";

const INTRODUCTION = `# Decisions

Whatever Tiro allows, refuses, cuts, drops or retries is recorded in the thread as a decision.

\`\`\`sh
tiro why                 # this folder's latest thread
tiro why THREAD --turn 2
tiro why --json          # one decision a line
\`\`\`

| Field | Meaning |
|---|---|
| \`at\`, \`turnId\` | When, and in which turn; null between turns |
| \`kind\`, \`outcome\` | One of the pairs below |
| \`by\` | \`code\`, \`model\`, \`user\` or \`reviewer\` |
| \`subject\` | What it is about: a command, a path, a host |
| \`reason\` | Why, in words |
| \`source\` | The file and line, or the config key, that ruled; if there is one |

\`npm run docs\` generates this page from \`src/protocol/decision-kinds.ts\`. The compiler accepts no decision that the table lacks, and a test fails when the page is out of date.`;

function section([kind, { about, outcomes }]) {
  const rows = Object.entries(outcomes).map(
    ([outcome, { by, rule }]) => `| \`${outcome}\` | ${by.join(", ")} | ${rule} |`,
  );
  const sentence = `${about[0].toUpperCase()}${about.slice(1)}.`;
  return [`## \`${kind}\``, "", sentence, "", "| Outcome | By | Rule |", "|---|---|---|", ...rows].join("\n");
}

test("docs/decisions.md lists every kind of decision", async () => {
  const page = [INTRODUCTION, ...Object.entries(DECISION_KINDS).map(section)].join("\n\n");
  await expect(`${page}\n`).toMatchFileSnapshot("../../docs/decisions.md");
});
