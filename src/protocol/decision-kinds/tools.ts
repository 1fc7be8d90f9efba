import type { Kind } from "./kind.ts";

export const TOOLS_KINDS = {
  call: {
    about: "a tool call that could not be carried out",
    outcomes: {
      failed: {
        by: ["code"],
        rule: "The tool is unknown, its arguments are wrong, or it met an error. The model is told.",
      },
      dropped: { by: ["code"], rule: "A broken stream sent a call again that has already run." },
    },
  },
  output: {
    about: "how much of a result the model sees",
    outcomes: {
      cut: {
        by: ["code"],
        rule: "It is over the token limit, so its middle is left out, or `read_file` stops early.",
      },
    },
  },
  process: {
    about: "a command that outlived its call",
    outcomes: {
      killed: {
        by: ["code", "user"],
        rule: "The user stopped it, the thread closed, or 64 sessions were open and it had gone unused the longest.",
      },
      backgrounded: { by: ["user"], rule: "The user ended the wait for it, and it went on." },
      dropped: { by: ["code"], rule: "64 sessions were open, and it had ended with its last output unread." },
      reverted: {
        by: ["code"],
        rule: "It changed something protected that no mount can hold, and Tiro put that back.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
