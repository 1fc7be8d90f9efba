import type { ToolCallContent, ToolCallLocation } from "@agentclientprotocol/sdk/unstable";
import type { FileUpdate } from "../../protocol/items.ts";

interface Hunk {
  readonly line: number;
  readonly oldText: string;
  readonly newText: string;
}

const HUNK_HEADER = /^@@ -\S+ \+(\d+)/;

/** An update is shown hunk by hunk, which needs no file and so works for a stored thread too. */
export function diffsOf(change: FileUpdate): ToolCallContent[] {
  const { kind, diff } = change;
  const path = pathAfter(change);
  if (kind.type === "add") return [{ type: "diff", path, oldText: null, newText: diff }];
  if (kind.type === "delete") return [{ type: "diff", path, oldText: diff, newText: "" }];
  const hunks = hunksOf(diff);
  if (hunks.length === 0 && diff !== "") return [{ type: "content", content: { type: "text", text: diff } }];
  return hunks.map(({ oldText, newText }) => ({ type: "diff", path, oldText, newText }));
}

export function locationOf(change: FileUpdate): ToolCallLocation {
  const line = change.kind.type === "update" ? hunksOf(change.diff)[0]?.line : undefined;
  return { path: pathAfter(change), line };
}

function pathAfter({ path, kind }: FileUpdate): string {
  return (kind.type === "update" && kind.move_path) || path;
}

function hunksOf(diff: string): Hunk[] {
  return diff.split(/(?<=\n)(?=@@ )/).flatMap((hunk) => {
    const start = HUNK_HEADER.exec(hunk)?.[1];
    if (start === undefined) return [];
    const rows = rowsOf(hunk);
    const without = (mark: string): string =>
      rows.flatMap((row) => (row.startsWith(mark) ? [] : [row.slice(1)])).join("");
    return [{ line: Number(start), oldText: without("+"), newText: without("-") }];
  });
}

/** Each with its mark, and with its line end if the file has one there. */
function rowsOf(hunk: string): string[] {
  const lines = hunk.split(/(?<=\n)/).slice(1);
  return lines.flatMap((line, index) => {
    if (line.startsWith("\\")) return [];
    return [lines[index + 1]?.startsWith("\\") ? line.slice(0, -1) : line];
  });
}
