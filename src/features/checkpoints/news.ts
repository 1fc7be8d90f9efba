// What the model is told of checkpoints.
import { printableLine } from "../../base/printable.ts";
import type { Undo } from "../../environment/checkpoints/port.ts";

const MAX_PATHS = 50;

const HAPPENINGS: Readonly<Record<Undo["phase"], string>> = {
  undone:
    "The user has undone changes that earlier turns made. These paths are as they were before those turns",
  redone: "The user has taken back an undo. These paths have the earlier turns' changes again",
  undoing: "An undo of earlier turns was cut short. These paths may or may not have those turns' changes",
  redoing: "A redo of earlier turns was cut short. These paths may or may not have those turns' changes",
};

/** By turn. A later undo overrules an earlier one. */
export function phasesOf(undos: readonly Undo[]): Record<string, string> {
  return Object.fromEntries(undos.flatMap(({ turnIds, phase }) => turnIds.map((id) => [id, phase])));
}

export function newsOf(undos: readonly Undo[], told: Readonly<Record<string, string>>): string | undefined {
  // An undo that was taken back before the model heard of it has changed nothing.
  const phases = phasesOf(undos);
  const isNew = (turnId: string, phase: string): boolean =>
    phase === phases[turnId] && phase !== (told[turnId] ?? "redone");
  const fresh = undos.filter(
    ({ turnIds, phase, pathCount }) => pathCount > 0 && turnIds.some((id) => isNew(id, phase)),
  );
  if (fresh.length === 0) return undefined;
  const parts = fresh.map(
    ({ phase, paths, pathCount }) => `${HAPPENINGS[phase]}:\n${listOf(paths, pathCount)}`,
  );
  return `${parts.join("\n")}\nRead a file again before you rely on it. Repeat no undone change unless asked.`;
}

export function changedFilesNote(paths: readonly string[]): string | undefined {
  if (paths.length === 0) return undefined;
  return `Files that this thread has changed, by commands too:\n${listOf(paths, paths.length)}`;
}

/** A name is quoted, since a command chose it and it must not pass for an instruction. */
function listOf(paths: readonly string[], count: number): string {
  const lines = paths.slice(0, MAX_PATHS).map((path) => `- ${printableLine(JSON.stringify(path))}`);
  return [...lines, ...(count > lines.length ? [`- and ${count - lines.length} more`] : [])].join("\n");
}
