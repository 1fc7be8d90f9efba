import type { Kind } from "./kind.ts";

export const CHECKPOINTS_KINDS = {
  checkpoint: {
    about: "a turn's checkpoint",
    outcomes: {
      skipped: {
        by: ["code"],
        rule: "A workspace root holds the home folder or is too large, so only patches are covered there; an environment is not the thread's first; or a sub-agent runs commands between turns.",
      },
      failed: { by: ["code"], rule: "A snapshot failed, so the turn cannot be undone." },
    },
  },
  cutPatch: {
    about: "a patch that a killed Tiro was writing, as the next start finds it",
    outcomes: {
      reverted: { by: ["code"], rule: "It was not complete, so every file is put back as it was." },
      conflicted: {
        by: ["code"],
        rule: "It was not complete, and is rolled back but for the files that have changed since.",
      },
      cleared: {
        by: ["code"],
        rule: "It was complete or had only one file, so only its temporary files are removed.",
      },
      failed: { by: ["code"], rule: "It could not be rolled back. The next start tries again." },
    },
  },
} as const satisfies Record<string, Kind>;
