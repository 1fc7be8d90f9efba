import type { Kind } from "./kind.ts";

export const ENVIRONMENTS_KINDS = {
  environment: {
    about: "the connection to another machine",
    outcomes: {
      lost: {
        by: ["code"],
        rule: "Its command ended, it sent nonsense, or it was silent for a minute. The calls under way fail, and none is repeated.",
      },
      reconnected: { by: ["code"], rule: "A call needed an environment that had been lost." },
    },
  },
} as const satisfies Record<string, Kind>;
