import type { Kind } from "./kind.ts";

export const SKILLS_KINDS = {
  skill: {
    about: "a skill that the user named",
    outcomes: {
      loaded: { by: ["user"], rule: "The input names its path, or a name that one enabled skill has." },
      cut: { by: ["code"], rule: "It would fill more than a quarter of the context window." },
      skipped: { by: ["code"], rule: "Several skills have the name, or it is off, unknown or unreadable." },
    },
  },
  skillCatalog: {
    about: "the list of skills that the model sees",
    outcomes: {
      cut: {
        by: ["code"],
        rule: "It is over its budget: descriptions are shortened first, then skills left out.",
      },
    },
  },
  skillServer: {
    about: "an MCP server that a skill needs",
    outcomes: {
      installed: {
        by: ["user", "code"],
        rule: "The user said yes; or, by `code`, the thread has full access and never asks.",
      },
      skipped: {
        by: ["user", "code"],
        rule: "The user said no; or, by `code`, nobody could be asked, the project is not trusted, or saving failed.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
