import type { Kind } from "./kind.ts";

export const GOALS_KINDS = {
  goal: {
    about: "a thread's goal",
    outcomes: {
      active: { by: ["user", "model"], rule: "It was set, changed or resumed." },
      continued: { by: ["code"], rule: "The thread is idle, the goal is active, and plan mode is off." },
      complete: {
        by: ["model", "user"],
        rule: "The model says so and the check passes, or the user says so.",
      },
      unmet: { by: ["code"], rule: "The model says that it is complete, but the check did not pass." },
      blocked: {
        by: ["model", "code", "user"],
        rule: "The model says so; a turn failed or its input was refused; or three turns in a row called no tool, or had only failed calls.",
      },
      paused: { by: ["user"], rule: "The user paused it, or interrupted its turn." },
      budgetLimited: {
        by: ["code", "user"],
        rule: "Its tokens, or the budget of the run, are spent; or it has neither, and has had 100 automatic turns in a row.",
      },
      usageLimited: { by: ["code", "user"], rule: "The provider's rate or usage limit ended its turn." },
      cleared: { by: ["user"], rule: "The user removed it." },
    },
  },
} as const satisfies Record<string, Kind>;
