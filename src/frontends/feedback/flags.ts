import type { Flag } from "../cli/flag.ts";

export const FEEDBACK_FLAGS = {
  category: {
    value: ["bug", "bad-result", "good-result", "safety-check", "other"],
    help: "What it is about",
  },
  note: { value: "TEXT", help: "Say what happened" },
  include: { value: "PARTS", help: "all, none, or some of doctor,config,decisions,thread" },
  preview: { value: ["doctor", "config", "decisions", "thread"], help: "Print one part, and save nothing" },
  "save-to": { value: "FILE", help: "Where to save the ZIP file" },
} as const satisfies Record<string, Flag>;
