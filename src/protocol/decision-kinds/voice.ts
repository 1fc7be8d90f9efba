import type { Kind } from "./kind.ts";

export const VOICE_KINDS = {
  voice: {
    about: "a voice conversation",
    outcomes: {
      started: {
        by: ["user"],
        rule: "It starts with this thread's latest messages, recent threads and a list of files, each within a budget. Other workspaces' threads need `realtime.include_other_workspaces`.",
      },
      delegated: {
        by: ["model"],
        rule: "The voice model called `background_agent`. The request starts a turn, or steers the running one.",
      },
      refused: {
        by: ["code"],
        rule: "The voice model called a tool that it does not have, or gave no request.",
      },
      ended: { by: ["user", "code"], rule: "It was stopped; or, by `code`, its connection was lost." },
    },
  },
} as const satisfies Record<string, Kind>;
