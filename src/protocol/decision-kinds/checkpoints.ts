import type { Kind } from "./kind.ts";

export const CHECKPOINTS_KINDS = {
  checkpoint: {
    about: "a turn's checkpoint",
    outcomes: {
      skipped: {
        by: ["code"],
        rule: "A workspace root holds the home folder or is too large, so only patches are covered there; or an environment is not the thread's first.",
      },
      failed: { by: ["code"], rule: "A snapshot failed, so the turn cannot be undone." },
    },
  },
} as const satisfies Record<string, Kind>;
