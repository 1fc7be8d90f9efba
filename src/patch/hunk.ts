export interface HunkLine {
  readonly kind: "context" | "remove" | "add";
  readonly text: string;
}

export interface Hunk {
  /** Lines to find first, each after the one before. */
  readonly anchors: readonly string[];
  readonly lines: readonly HunkLine[];
  readonly atEndOfFile: boolean;
  /** Whether the file is to end in a line end, when a `\ No newline at end of file` note says so. */
  readonly finalNewline?: boolean;
}

/** The lines that the file must already hold. */
export function expectedLines(lines: readonly HunkLine[]): string[] {
  return lines.filter((line) => line.kind !== "add").map((line) => line.text);
}
