import type { ConfigRequest, ThreadQuery } from "../requests.ts";

/** One decision of a run. */
export interface MemoryStep {
  readonly outcome: string;
  readonly by: string;
  readonly subject: string;
  readonly reason: string;
}

export interface MemoryRun {
  /** An ISO 8601 time. */
  readonly startedAt: string;
  /** A run that was killed stays `unfinished`. */
  readonly status: "unfinished" | "completed" | "failed";
  readonly steps: readonly MemoryStep[];
}

export interface RememberedThread {
  readonly id: string;
  readonly title: string;
  readonly uses: number;
  readonly isConsolidated: boolean;
}

export interface MemoryOverview {
  readonly isEnabled: boolean;
  readonly version: "v1" | "v2";
  readonly folder: string;
  readonly summary: string | null;
  /** Set if Codex has memories of its own. */
  readonly codexFolder: string | null;
  readonly threads: readonly RememberedThread[];
  readonly notes: readonly { readonly name: string; readonly text: string }[];
  readonly lastRun: MemoryRun | null;
}

export interface Forgotten {
  /** A thread's id, or a note's name. */
  readonly subject: string;
  /** Whether the consolidated files went too, because they drew on it. */
  readonly needsRebuild: boolean;
}

/** What a thread hands to the process that makes memories behind it. */
export interface MemoryJob {
  readonly config: ConfigRequest;
  /** Lifts the idle time, and the limit on threads in one run. */
  readonly all?: boolean;
  /** The thread that started the run, if one did. */
  readonly startedBy?: string;
}

export interface MemoryRequests {
  readMemory: { params: { readonly config: ConfigRequest }; result: MemoryOverview };
  runMemory: { params: MemoryJob; result: MemoryRun };
  /** `name` is a note's name, or a thread's id or name. */
  forgetMemory: { params: { readonly name: string }; result: Forgotten };
  /** A thread that is not remembered is forgotten too. */
  setThreadMemory: { params: { readonly query: ThreadQuery; readonly isRemembered: boolean }; result: null };
  clearMemory: { params: object; result: null };
}

export interface MemoryThreadRequests {
  /** The summaries that the model is shown. */
  readMemorySummary: { params: object; result: string | null };
}

export function describeRun({ steps }: MemoryRun): string {
  const lines = steps.map(({ outcome, subject, reason }) => `${outcome.padEnd(12)} ${subject}: ${reason}`);
  return lines.join("\n") || "There was nothing new to remember.";
}

export function describeForgotten({ subject, needsRebuild }: Forgotten): string {
  const rebuild = " The consolidated files drew on it, so they are gone too. The next run rebuilds them.";
  return `Forgot ${subject}.${needsRebuild ? rebuild : ""}`;
}

export function describeMemory(memory: MemoryOverview): string {
  const { isEnabled, folder, summary, codexFolder, threads, notes, lastRun } = memory;
  const threadLines = threads.map(({ id, title, uses, isConsolidated }) => {
    return `  ${id}  ${title} (uses: ${uses}${isConsolidated ? "" : "; not consolidated"})`;
  });
  const paragraphs = [
    isEnabled ? `Memory is on, in ${folder}.` : "Memory is off. Turn it on with features.memories = true.",
    codexFolder && `Codex's memories are in ${codexFolder}. Tiro reads them, and never changes them.`,
    summary ?? "Tiro has no summary yet.",
    threads.length > 0 && ["Threads:", ...threadLines].join("\n"),
    notes.length > 0 &&
      ["Notes:", ...notes.map(({ name, text }) => `  ${name}  ${text.split("\n", 1).join()}`)].join("\n"),
    lastRun && `Last run, ${lastRun.startedAt}: ${lastRun.status}`,
    lastRun && lastRun.steps.length > 0 && describeRun(lastRun),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
