import type { Kind } from "./kind.ts";

export const HOOKS_KINDS = {
  hook: {
    about: "a hook, and what it said",
    outcomes: {
      skipped: { by: ["code"], rule: "It is not trusted, or it or its script has changed since it was." },
      failed: {
        by: ["code"],
        rule: "It could not start, failed, timed out or gave invalid JSON. It decides nothing, unless `onFailure` or `failClosed` makes it block.",
      },
      blocked: {
        by: ["hook"],
        rule: "It refused a prompt or a call, replaced a result, or sent the model back to work.",
      },
      rewritten: { by: ["hook"], rule: "It changed a call's input, which then passes the gate afresh." },
      added: { by: ["hook"], rule: "It gave the model more context." },
      stopped: {
        by: ["hook", "code"],
        rule: "It ended the turn; or Stop hooks have kept one turn going 25 times.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
