import type { Kind } from "./kind.ts";

export const FEEDBACK_KINDS = {
  feedback: {
    about: "a feedback bundle that `/feedback` made from its arguments",
    outcomes: {
      saved: {
        by: ["user"],
        rule: "The user chose its category and its parts. It is redacted, and stays local.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
