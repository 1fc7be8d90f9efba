import type { Flag } from "../cli/flag.ts";

export const REVIEW_FLAGS = {
  uncommitted: { help: "Review staged, unstaged and untracked changes" },
  base: { value: "BRANCH", help: "Review the changes against BRANCH" },
  commit: { value: "SHA", help: "Review one commit" },
  title: { value: "TEXT", help: "With --commit: its title" },
  format: { value: ["text", "json", "sarif"], help: "How the findings are printed" },
  "fail-on": { value: "PRIORITY", help: "Exit with 4 on a finding this urgent or more: P0, P1, P2 or P3" },

  plan: { help: "Only propose a plan, in a read-only sandbox" },
  goal: { value: "TEXT", help: "Work turn after turn until TEXT is reached, blocked or out of budget" },
  check: { value: "COMMAND", help: "A command that must pass before the goal is complete" },
  "goal-budget": { value: "N", help: "Stop the goal after N tokens in all, across restarts" },
  "resume-goal": { help: "Go on with the thread's goal" },
} as const satisfies Record<string, Flag>;
