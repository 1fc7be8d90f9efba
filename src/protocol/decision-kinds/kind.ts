export type Decider = "code" | "model" | "user" | "hook" | "reviewer" | "server";

export interface Kind {
  readonly about: string;
  readonly outcomes: Readonly<Record<string, { readonly by: readonly Decider[]; readonly rule: string }>>;
}

/** The outcomes that every action at the gate shares, once it needs approval. */
export const ANSWERS = {
  approved: {
    by: ["user", "reviewer", "hook"],
    rule: "An approver said yes, now or earlier for this thread.",
  },
  declined: {
    by: ["user", "reviewer", "hook", "code"],
    rule: "An approver said no; or, by `code`, there was nobody to ask, the review failed, or a host's command ended first.",
  },
} as const;
