import type { Kind } from "./kind.ts";

export const MEMORY_KINDS = {
  memory: {
    about: "what is remembered across threads; `tiro memory show` lists the decisions of the last run",
    outcomes: {
      started: {
        by: ["code"],
        rule: "A stored root thread began a turn with memory on, and no run has started lately.",
      },
      shown: {
        by: ["code"],
        rule: "There is a summary, and `use_memories` is on. It is cut to 2,500 tokens.",
      },
      tainted: {
        by: ["code"],
        rule: "The thread took in outside content, and `disable_on_external_context` is on.",
      },
      cited: { by: ["model"], rule: "An answer named the threads whose memories it used." },
      noted: { by: ["model", "user"], rule: "A note was saved for the next consolidation." },
      postponed: {
        by: ["code"],
        rule: "A run is due, but the server says that too little of a rate limit is left.",
      },
      skipped: {
        by: ["code"],
        rule: "A thread is open, not yet idle, claimed, tainted or past the run's limit, or may not go to the extraction model.",
      },
      extracted: { by: ["model"], rule: "The extraction model found something to keep in a thread." },
      empty: { by: ["model"], rule: "It found nothing, so the thread is not read again until it changes." },
      dropped: {
        by: ["code"],
        rule: "A memory was not used lately or ranks too low; or its thread was deleted or tainted.",
      },
      consolidated: {
        by: ["model"],
        rule: "The agent's files were valid, and took the place of the old ones.",
      },
      failed: {
        by: ["code"],
        rule: "A step failed, or its result was not valid. The earlier memory is whole.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
