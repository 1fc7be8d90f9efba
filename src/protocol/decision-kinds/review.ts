import type { Kind } from "./kind.ts";

export const REVIEW_KINDS = {
  findings: {
    about: "a code review",
    outcomes: {
      skipped: { by: ["code"], rule: "Git shows no change to review, so no model is asked." },
      reported: {
        by: ["model"],
        rule: "The reviewer's answer, or the JSON object in it, is a valid report.",
      },
      retried: {
        by: ["code"],
        rule: "The answer is no valid report. The reviewer is asked once to repair it.",
      },
      failed: { by: ["code"], rule: "The second answer is none either. That never counts as no findings." },
    },
  },
} as const satisfies Record<string, Kind>;
