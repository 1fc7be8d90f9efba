// The list of skills that the model sees, fitted to its budget.
import { isInside } from "../../base/paths.ts";
import { BYTES_PER_TOKEN } from "../../base/text.ts";
import { headOf } from "../../context/truncate.ts";
import type { ModelInfo } from "../../model/model.ts";

const WINDOW_SHARE = 0.02;
const MAX_TOKENS = 10_000;
const TOKENS_FOR_UNKNOWN_WINDOW = 2000;
const SEPARATOR = ": ";
const CUT_MARK = "…";
/** Fewer bytes of a description say nothing. */
const LEAST_SHARE = 12;

const GUIDE =
  "A skill is a file of instructions for one kind of task. When the task fits a skill below, read its file " +
  "before you start, and follow it. Paths in a skill are relative to its own folder; open only those that you " +
  "need. A skill that the user names with `$` comes with their message, so do not read it again.";

export interface Listed {
  readonly name: string;
  readonly description: string;
  readonly path: string;
  readonly root: { readonly path: string };
}

export interface Catalog {
  readonly text: string;
  /** The list alone, which is what the budget covers. */
  readonly list: string;
  readonly shortened: number;
  readonly omitted: number;
}

export function catalogBudget(
  model: Pick<ModelInfo, "contextWindow" | "isWindowGuessed">,
  configured: number | undefined,
): number {
  if (configured !== undefined) return Math.min(configured, MAX_TOKENS);
  return model.isWindowGuessed ? TOKENS_FOR_UNKNOWN_WINDOW : Math.floor(model.contextWindow * WINDOW_SHARE);
}

/** `skills` come root by root, those that matter most first. */
export function renderCatalog(skills: readonly Listed[], budgetTokens: number): Catalog {
  let left = budgetTokens * BYTES_PER_TOKEN;
  const rows: { start: string; description: string; bytes: number }[] = [];
  for (const [index, skill] of skills.entries()) {
    const start = startOfRow(skill, skills[index - 1]);
    left -= Buffer.byteLength(start) + 1;
    if (left < 0) break;
    const description = SEPARATOR + skill.description;
    rows.push({ start, description, bytes: Buffer.byteLength(description) });
  }

  const share = fairShare(
    rows.map(({ bytes }) => bytes),
    Math.max(left, 0),
  );
  const lines = rows.map(
    ({ start, description, bytes }) => start + (bytes <= share ? description : cut(description, share)),
  );
  const list = lines.join("\n");
  const omitted = skills.length - rows.length;
  const note = omitted > 0 ? `\n${omitted} more did not fit in this list.` : "";
  const shortened = rows.filter(({ bytes }) => bytes > share).length;
  return { text: `${GUIDE}\n${list}${note}`, list, shortened, omitted };
}

/** A root is spelt out once, above its first skill. */
function startOfRow({ name, path, root }: Listed, previous: Listed | undefined): string {
  const heading = previous?.root.path === root.path ? "" : `In ${root.path}:\n`;
  const file = path !== root.path && isInside(path, root.path) ? path.slice(root.path.length + 1) : path;
  return `${heading}- ${name} (${file})`;
}

/** The most that any one may take. What the short ones leave goes to the long ones. */
function fairShare(sizes: readonly number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

function cut(description: string, bytes: number): string {
  if (bytes < LEAST_SHARE) return "";
  return headOf(Buffer.from(description), bytes - Buffer.byteLength(CUT_MARK)) + CUT_MARK;
}
