import type { ConfigRequest, ThreadQuery } from "../requests.ts";

export const FEEDBACK_CATEGORIES = {
  bug: "A crash, an error or a hang",
  "bad-result": "The work was wrong or unfinished",
  "good-result": "The work was worth showing",
  "safety-check": "Something harmless was blocked, or something harmful was not",
  other: "Anything else",
} as const;

/** What a bundle may hold besides its report. */
const FEEDBACK_PARTS = {
  doctor: "checks of the config and the sandbox",
  config: "your settings",
  decisions: "who allowed or refused what, with the commands",
  thread: "the whole thread: your prompts, your code and command output",
} as const;

export type FeedbackPartName = keyof typeof FEEDBACK_PARTS;

export interface FeedbackPart {
  readonly name: FeedbackPartName;
  readonly file: string;
  /** Redacted, as it would be saved. */
  readonly text: string;
}

export interface FeedbackSubject {
  readonly config: ConfigRequest;
  /** Without one, the bundle can hold nothing of a thread. */
  readonly query?: ThreadQuery;
}

export interface FeedbackChoice {
  readonly category: string;
  readonly note?: string;
  readonly parts: readonly FeedbackPartName[];
  /** Absolute, and not in use. The default is in Tiro's home. */
  readonly path?: string;
  /** Absolute paths of a client's own logs. */
  readonly extraFiles?: readonly string[];
  readonly tags?: Readonly<Record<string, string>>;
}

export interface SavedFeedback {
  readonly path: string;
  readonly files: readonly string[];
}

export interface FeedbackRequests {
  /** What a bundle could hold. It saves nothing. */
  previewFeedback: { params: FeedbackSubject; result: FeedbackPart[] };
  saveFeedback: { params: FeedbackSubject & FeedbackChoice; result: SavedFeedback };
}

export const REPORT_CONTENTS =
  "Every bundle has report.json: your category and note, the thread's id, and the versions of Tiro, Node and the system.";

export function describePart({ name, text }: FeedbackPart): string {
  return `${FEEDBACK_PARTS[name]} (${Math.ceil(Buffer.byteLength(text) / 1024)} KB)`;
}

export function describeParts(parts: readonly FeedbackPart[]): string {
  const lines = parts.map((part) => `  ${part.name.padEnd(10)} ${describePart(part)}`);
  return [`${REPORT_CONTENTS} It can also hold, with secrets redacted:`, ...lines].join("\n");
}

export function describeSaved({ path, files }: SavedFeedback): string {
  return `Saved ${path} with ${files.join(", ")}.\nNothing was sent. Read it before you share it: redaction can miss a secret.`;
}

export function partsOnOffer(hasThread: boolean): FeedbackPartName[] {
  return hasThread ? ["doctor", "config", "decisions", "thread"] : ["doctor", "config"];
}

/** `list` is `all`, `none`, or names joined by commas. Undefined if it names what is not on offer. */
export function partsNamed(list: string, names: FeedbackPartName[]): FeedbackPartName[] | undefined {
  if (list === "all" || list === "none") return list === "all" ? names : [];
  const asked = new Set(list.split(",").map((word) => word.trim()));
  const found = names.filter((name) => asked.has(name));
  return found.length === asked.size ? found : undefined;
}
