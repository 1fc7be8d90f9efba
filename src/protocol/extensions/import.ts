// Bringing over what the user has set up for Claude Code.
import type { ConfigRequest } from "../requests.ts";

export type ImportKind =
  "settings" | "server" | "hook" | "command" | "agent" | "instructions" | "conversation";

export interface ImportChoice {
  readonly kind: ImportKind;
  /** The project's root; null for what is the user's own. */
  readonly project: string | null;
  readonly name: string;
  /** If given, the entry is imported only while it is as it was shown. */
  readonly digest?: string;
}

export interface ImportEntry extends ImportChoice {
  readonly digest: string;
  readonly source: string;
  /** The file or the folder that would be written. */
  readonly target: string;
  /** What it is or runs, with no secret. */
  readonly detail: string;
  /** Of a conversation. */
  readonly cwd?: string;
}

export interface ImportPlan {
  readonly entries: readonly ImportEntry[];
  /** What stays behind and why, each as a sentence. */
  readonly notes: readonly string[];
}

export interface ImportOutcome {
  readonly kind: string;
  readonly project: string | null;
  readonly source: string | null;
  /** A conversation's is the id of its thread. */
  readonly target: string | null;
  readonly title: string | null;
  /** Null if it was imported. */
  readonly error: string | null;
}

export interface ImportRecord {
  readonly id: string;
  readonly provider: string | null;
  readonly at: number;
  readonly outcomes: readonly ImportOutcome[];
}

interface Scope {
  readonly config: ConfigRequest;
  /** How far back conversations are looked for: by default 30 days, and the latest 50. */
  readonly maxAgeDays?: number;
  readonly maxConversations?: number;
}

export interface ImportRequests {
  /** For the user and for the project of `config`. It writes nothing. */
  planImport: { params: Scope; result: ImportPlan };
  /** Overwrites nothing. A choice that fails does not stop the others. */
  runImport: { params: Scope & { readonly choices: readonly ImportChoice[] }; result: ImportOutcome[] };
  recordImport: { params: Omit<ImportRecord, "at">; result: null };
  /** The latest first. */
  listImports: { params: object; result: ImportRecord[] };
}
