import type { Kind } from "./kind.ts";

export const TURN_KINDS = {
  repetition: {
    about: "a model that makes the same calls with the same results",
    outcomes: {
      warned: { by: ["code"], rule: "Four times in a row. Polls and sleeps do not count." },
      stopped: {
        by: ["code"],
        rule: "Ten times in a row; or 25 responses in a row that neither call a tool nor end the turn. The turn ends.",
      },
    },
  },
  history: {
    about: "an entry that a server would refuse",
    outcomes: {
      repaired: { by: ["code"], rule: "A call has an illegal name, broken arguments or no result." },
      dropped: { by: ["code"], rule: "A stored result belongs to no call." },
    },
  },
  instructions: {
    about: "how much of an `AGENTS.md` the model sees",
    outcomes: { cut: { by: ["code"], rule: "Nearer files have used up `project_doc_max_bytes`." } },
  },
  compaction: {
    about: "a history that is replaced by a shorter one",
    outcomes: {
      compacted: {
        by: ["code", "user", "model"],
        rule: "The window is full or has overflowed, another model cannot take the history, or the user or the model asked.",
      },
      trimmed: {
        by: ["code"],
        rule: "The oldest steps are left out of a history too long to summarise, or requests are cut to fit the new window.",
      },
      downgraded: {
        by: ["code"],
        rule: "One way to get a summary failed, so the next is tried. The last needs no model.",
      },
      skipped: { by: ["code"], rule: "A compaction that could wait has failed, or is out of date." },
      stopped: { by: ["code"], rule: "Two in a row freed too little. The turn ends." },
    },
  },
  budget: {
    about: "what a thread and its children may spend",
    outcomes: {
      reminded: { by: ["code"], rule: "A quarter or a tenth of a limit is left, or one step." },
      stopped: { by: ["code"], rule: "A limit is reached, or money is limited and the price unknown." },
    },
  },
  settings: {
    about: "a change to a thread's settings",
    outcomes: {
      changed: {
        by: ["user"],
        rule: "The front end changed the folder, the mode, the sandbox or who approves.",
      },
    },
  },
  shell: {
    about: "a command that the user typed",
    outcomes: {
      run: { by: ["user"], rule: "It runs unasked, with no sandbox." },
      stopped: { by: ["code"], rule: "It ran for an hour." },
    },
  },
  rewind: {
    about: "going back in a conversation",
    outcomes: {
      dropped: { by: ["user"], rule: "That turn and the later ones leave the history. A copy keeps them." },
    },
  },
  input: {
    about: "what a front end submits",
    outcomes: {
      steered: { by: ["user"], rule: "Input arrived while a turn ran, and joins that turn." },
      refused: {
        by: ["code"],
        rule: "It is empty, too large, meant for another turn, or no answer to an open question.",
      },
    },
  },
  name: {
    about: "the name of a thread in the terminal UI, after its first turn",
    outcomes: {
      generated: { by: ["model"], rule: "The thread had none, and `tui.thread_names` allows the request." },
      dropped: {
        by: ["code"],
        rule: "The request failed, its answer was not a short name, or the user named the thread first.",
      },
    },
  },
  turn: {
    about: "the end of a turn",
    outcomes: {
      completed: {
        by: ["model", "code"],
        rule: "Its response called no tool, and no input was waiting; or its compaction or command is done.",
      },
      interrupted: { by: ["user"], rule: "The user interrupted it, or answered an approval with abort." },
      failed: { by: ["code"], rule: "An error ended it." },
    },
  },
} as const satisfies Record<string, Kind>;
