// Every decision that Tiro can record. The `Decision` type and docs/decisions.md are both made from this table.

export type Decider = "code" | "model" | "user" | "hook" | "reviewer" | "server";

interface Kind {
  readonly about: string;
  readonly outcomes: Readonly<Record<string, { readonly by: readonly Decider[]; readonly rule: string }>>;
}

/** The outcomes that every action at the gate shares, once it needs approval. */
const ANSWERS = {
  approved: {
    by: ["user", "reviewer"],
    rule: "An approver said yes, now or earlier for this thread.",
  },
  declined: {
    by: ["user", "reviewer", "code"],
    rule: "An approver said no; or, by `code`, there was nobody to ask, the review failed, or a host's command ended first.",
  },
} as const;

export const DECISION_KINDS = {
  command: {
    about: "whether a command runs, and how far it may reach",
    outcomes: {
      allowed: {
        by: ["code"],
        rule: "The sandbox confines it, no sandbox is asked for, or `allow` rules cover all of it.",
      },
      forbidden: {
        by: ["code"],
        rule: "A `forbidden` rule matches, requirements rule out leaving the sandbox, or it needs a kind of approval that the policy does not allow asking for.",
      },
      asked: {
        by: ["code"],
        rule: "A `prompt` rule matches, rules cannot be checked against it, it is dangerous, it wants more than the sandbox gives, no sandbox is to be had, the policy is `untrusted`, or the sandbox denied it and a retry is on offer.",
      },
      ...ANSWERS,
    },
  },
  patch: {
    about: "whether a patch, an `edit_file` or a `write_file` is applied",
    outcomes: {
      allowed: { by: ["code"], rule: "Every path that it touches is writable." },
      forbidden: {
        by: ["code"],
        rule: "It touches a denied path, or needs approval that the policy does not allow asking for.",
      },
      asked: { by: ["code"], rule: "It writes outside the writable roots, or the policy is `untrusted`." },
      ...ANSWERS,
    },
  },
  stdin: {
    about: "whether the model may type into a command that runs with more than the thread's permissions",
    outcomes: {
      forbidden: { by: ["code"], rule: "The policy does not allow asking, or the input holds a NUL." },
      asked: { by: ["code"], rule: "Any other input but a lone Ctrl-C." },
      ...ANSWERS,
    },
  },
  host: {
    about: "whether the proxy connects a command to a host",
    outcomes: {
      allowed: { by: ["code"], rule: "An allow list or a `network_rule` names it, and its address passes." },
      forbidden: {
        by: ["code"],
        rule: "A deny list names it, its address is private, or it is unlisted and nobody may be asked.",
      },
      asked: { by: ["code"], rule: "No list names it, or a `network_rule` says `prompt`." },
      ...ANSWERS,
    },
  },
  permissions: {
    about: "whether the model's request for more permissions is granted",
    outcomes: {
      allowed: { by: ["code"], rule: "No sandbox is asked for, so there is nothing to grant." },
      forbidden: { by: ["code"], rule: "It names a denied path, or the policy does not allow asking." },
      asked: { by: ["code"], rule: "Any other request." },
      ...ANSWERS,
    },
  },
  denial: {
    about: "whether the sandbox made a command fail",
    outcomes: {
      denied: {
        by: ["code"],
        rule: "The proxy refused it a host, or its output has the system's error for a path, a network or a socket that the policy withholds.",
      },
    },
  },
  rule: {
    about: "a standing answer",
    outcomes: {
      saved: { by: ["user"], rule: 'The answer was "always", which adds a line to `rules/default.rules`.' },
    },
  },
  review: {
    about: "the automatic reviewer's own work",
    outcomes: {
      scored: { by: ["reviewer"], rule: "The risk scorer rated a call `low` or `high`." },
      failed: {
        by: ["code"],
        rule: "No valid verdict came within three attempts and the time limit. That never allows.",
      },
      stopped: {
        by: ["code"],
        rule: "The reviewer denied 3 actions in a row, or 10 of the turn's last 50. The turn ends.",
      },
    },
  },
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
        by: ["code"],
        rule: "The thread closed, or 64 sessions were open and it had gone unused the longest.",
      },
      dropped: { by: ["code"], rule: "64 sessions were open, and it had ended with its last output unread." },
      reverted: {
        by: ["code"],
        rule: "It changed something protected that no mount can hold, and Tiro put that back.",
      },
    },
  },
  model: {
    about: "which model answers, and how it is reached",
    outcomes: {
      picked: {
        by: ["code"],
        rule: "Nothing is configured, or `--oss` names no server, so the keys in the environment or a running local server decide.",
      },
      switched: {
        by: ["user"],
        rule: "The thread goes on with another model. Reasoning from the earlier one is not sent to it.",
      },
      rerouted: { by: ["server"], rule: "The server answered with another model than was asked for." },
      downgraded: {
        by: ["code"],
        rule: "The server refused a transport, a field, a schema or past reasoning, so the request goes without it or in another form.",
      },
    },
  },
  image: {
    about: "an image on its way to the model",
    outcomes: {
      resized: { by: ["code"], rule: "It is larger than models take." },
      omitted: {
        by: ["code"],
        rule: "It cannot be read, or the model takes no images. A note stands in its place.",
      },
    },
  },
  cell: {
    about: "a JavaScript cell of code mode",
    outcomes: {
      stopped: {
        by: ["code", "model"],
        rule: "It passed its limit of memory, time, output or calls, its turn ended, or the model ended it.",
      },
    },
  },
  retry: {
    about: "a failed request to the model",
    outcomes: {
      retried: { by: ["code"], rule: "The failure may pass, and the provider's retry limit is not reached." },
      stopped: { by: ["code"], rule: "Asking again cannot help, or the limit is reached." },
    },
  },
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
  turn: {
    about: "the end of a turn",
    outcomes: {
      completed: { by: ["model"], rule: "Its response called no tool, and no input was waiting." },
      interrupted: { by: ["user"], rule: "The user interrupted it, or answered an approval with abort." },
      failed: { by: ["code"], rule: "An error ended it." },
    },
  },
} as const satisfies Record<string, Kind>;
