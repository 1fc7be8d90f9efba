import type { Kind } from "./kind.ts";

export const AGENTS_KINDS = {
  agent: {
    about: "a sub-agent",
    outcomes: {
      spawned: { by: ["model"], rule: "It was started, with no more permission than its parent has." },
      refused: {
        by: ["code"],
        rule: "The tree is too deep or too full, or the caller may not do that to this agent.",
      },
      unloaded: {
        by: ["code"],
        rule: "Of the idle agents it was used longest ago, and its place was needed.",
      },
      reloaded: { by: ["code"], rule: "It was not in memory when it got more work." },
      stopped: {
        by: ["user", "model", "code"],
        rule: "It or an ancestor was interrupted, it ran out of time, the permissions changed, or Tiro ended.",
      },
      closed: { by: ["model"], rule: "An ancestor closed it, with all that it had started." },
      reported: { by: ["code"], rule: "Its work ended, in whatever way, and its parent is told once." },
    },
  },
  mail: {
    about: "a message between agents",
    outcomes: {
      queued: { by: ["model"], rule: "It waits for its recipient's next step." },
      refused: { by: ["code"], rule: "Its sender has sent 30 messages in one task." },
      shortened: { by: ["code"], rule: "A message, a report or a board notice was over its limit." },
      preempted: {
        by: ["code"],
        rule: "Mail was waiting when the model finished reasoning or a comment, so the response was cut short.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
