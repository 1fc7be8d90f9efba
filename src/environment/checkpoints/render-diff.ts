// A turn's changes in git's diff format.
import { unifiedHunks } from "../../patch/unified-diff.ts";
import type { FileDiff, TurnDiff } from "../../protocol/checkpoints.ts";
import { shownPath } from "./compare.ts";
import type { Hiding } from "./hiding.ts";
import type { PackReader } from "./packs.ts";
import type { ChangeSet, State } from "./records.ts";

/** Past this, files are only named. The diff is held in memory, and crosses sockets as one message. */
const MAX_DIFF_LENGTH = 8 * 1024 * 1024;

interface Side {
  readonly mode: string;
  bytes(): Buffer;
}

export function renderDiff({ cwd, changes, notes }: ChangeSet, packs: PackReader, hiding: Hiding): TurnDiff {
  const files: FileDiff[] = [];
  let length = 0;
  let unshown = 0;
  for (const change of changes.filter(({ path }) => !hiding.hides(path))) {
    const [before, after] = [sideOf(change.before, packs), sideOf(change.after, packs)];
    if (!before && !after) continue;
    const path = shownPath(change.path, cwd);
    // git shows a file that becomes a link as one removal and one addition.
    const changesType = before && after && change.before?.type !== change.after?.type;
    const pairs = changesType
      ? [
          [before, undefined],
          [undefined, after],
        ]
      : [[before, after]];
    const hasRoom = length < MAX_DIFF_LENGTH;
    const parts = pairs.map(([from, to]) => section(path, from, to, hasRoom));
    const hunks = parts.map((part) => part.hunks).join("");
    const text = parts.map((part) => part.header + part.hunks).join("");
    files.push({
      path,
      added: hunks.match(/(^|\n)\+/g)?.length ?? 0,
      removed: hunks.match(/(^|\n)-/g)?.length ?? 0,
      text,
    });
    length += text.length;
    if (!hasRoom) unshown++;
  }
  const cut = unshown > 0 ? [`The diff is too long, so its last ${unshown} files are only named.`] : [];
  return { files, notes: [...notes, ...cut] };
}

function sideOf(state: State, packs: PackReader): Side | undefined {
  if (state?.type === "link") return { mode: "120000", bytes: () => Buffer.from(state.target) };
  if (state?.type !== "file") return undefined;
  return { mode: `10${state.mode.toString(8).padStart(4, "0")}`, bytes: () => packs.read(state.content) };
}

function section(
  path: string,
  before: Side | undefined,
  after: Side | undefined,
  withContent: boolean,
): { header: string; hunks: string } {
  const [a, b] = ["a", "b"].map((prefix) => quoted(`${prefix}/${path.replace(/^\//, "")}`));
  const header = `diff --git ${a} ${b}\n${modeLines(before?.mode, after?.mode)}`;
  const hunks = withContent
    ? unifiedHunks(before?.bytes() ?? Buffer.alloc(0), after?.bytes() ?? Buffer.alloc(0))
    : "";
  const [from, to] = [before ? a : "/dev/null", after ? b : "/dev/null"];
  if (hunks === "") return { header, hunks };
  if (!hunks.startsWith("@@"))
    return { header: `${header}Binary files ${from} and ${to} differ\n`, hunks: "" };
  const end = path.includes(" ") ? "\t" : "";
  return { header: `${header}--- ${from}${before ? end : ""}\n+++ ${to}${after ? end : ""}\n`, hunks };
}

function modeLines(before: string | undefined, after: string | undefined): string {
  if (before === undefined) return `new file mode ${after}\n`;
  if (after === undefined) return `deleted file mode ${before}\n`;
  return before === after ? "" : `old mode ${before}\nnew mode ${after}\n`;
}

/** A name must not be able to pass for more lines of the diff. */
function quoted(name: string): string {
  const escaped = name.replace(/["\\\p{Cc}]/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
  return escaped === name ? name : `"${escaped}"`;
}
