import type { Kind } from "./kind.ts";

export const PLAN_KINDS = {
  plan: {
    about: "plan mode",
    outcomes: {
      proposed: { by: ["model"], rule: "Its answer has a `<proposed_plan>` block." },
      guarded: {
        by: ["code"],
        rule: "A call would write through something that has the thread's own permissions, and is refused.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
