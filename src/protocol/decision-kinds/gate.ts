import { ANSWERS, type Kind } from "./kind.ts";

export const GATE_KINDS = {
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
    about: "whether the model may type into a running command",
    outcomes: {
      forbidden: {
        by: ["code"],
        rule: "A `forbidden` rule matches a line of it; or it needs approval and the policy does not allow asking; or it holds a NUL and needs approval or a review.",
      },
      asked: {
        by: ["code"],
        rule: "A `prompt` rule matches a line of it, rules cannot be checked against it, or the command runs with more than the thread's permissions. Never a lone Ctrl-C.",
      },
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
      asked: {
        by: ["code"],
        rule: "Any other request. A yes may be to a part, and may have every later action of the turn reviewed.",
      },
      ...ANSWERS,
    },
  },
  tool: {
    about: "whether a tool runs whose effects Tiro cannot see",
    outcomes: {
      allowed: { by: ["code"], rule: "Nothing asks for approval." },
      forbidden: { by: ["code"], rule: "It needs approval, and the policy does not allow asking." },
      asked: { by: ["code"], rule: "Its annotations, its config, plan mode or a hook ask for approval." },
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
        rule: "The reviewer denied 3 actions in a row, 10 of the turn's last 50, or one action of a cyber model. The turn ends.",
      },
      overruled: {
        by: ["user"],
        rule: "The user approved an action that the reviewer had refused. It may run once, by the end of the next turn.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
