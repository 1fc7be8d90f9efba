// What a window holds after a compaction.
import { carriedOverMessage } from "../../context/compaction/summary.ts";
import { isModelSwitchNote, modelSwitchNote } from "../../context/notes.ts";
import { ownInstructions } from "../../context/own-instructions.ts";
import { allowedPrefixesLine } from "../../context/permissions-section.ts";
import { sectionUpdates } from "../../context/sections.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import { type HistoryEntry, textMessage } from "../../protocol/history.ts";
import type { ThreadParts } from "../thread-parts.ts";
import type { WorldState } from "../world-state.ts";

const MAX_LISTED_FILES = 200;

export interface Survivors {
  readonly requests: readonly HistoryEntry[];
  readonly summary: HistoryEntry | undefined;
  /** What came after the part that the summary stands for. */
  readonly tail: readonly HistoryEntry[];
  /** The most tokens for each fact that code carries over. */
  readonly factLimit: number;
}

export async function newWindow(
  parts: ThreadParts,
  world: WorldState,
  survivors: Survivors,
): Promise<HistoryEntry[]> {
  const { requests, summary, tail, factLimit } = survivors;
  const facts = [patchedFiles(parts), runningCommands(parts)];
  for (const feature of parts.features) facts.push(await feature.carryOver?.());
  return [
    ...switchedInstructions(parts, tail),
    ...sectionUpdates(await world.sections(), []),
    ...allowedPrefixes(parts),
    ...requests,
    ...carriedOverMessage(facts.flatMap((fact) => (fact ? truncateMiddle(fact, factLimit) : []))),
    ...(summary ? [summary] : []),
    ...tail,
  ];
}

/** The thread's base instructions are its first model's, so those of a later one live only in the history. */
function switchedInstructions(parts: ThreadParts, tail: readonly HistoryEntry[]): HistoryEntry[] {
  const { config, model } = parts.settings.current;
  const own = ownInstructions(config, model.info);
  const isToldAnyway = parts.compaction.former !== undefined || tail.some(isModelSwitchNote);
  if (!own || isToldAnyway || !parts.history.entries.some(isModelSwitchNote)) return [];
  return own === parts.instructions ? [] : [modelSwitchNote(model.info.slug, own)];
}

/** The section on permissions has only those that the thread began with. */
function allowedPrefixes({ settings }: ThreadParts): HistoryEntry[] {
  const prefixes = settings.current.rig.gate.rules.allowedSinceStart;
  return prefixes.length > 0 ? [textMessage("developer", allowedPrefixesLine(prefixes))] : [];
}

function patchedFiles({ recorder, settings }: ThreadParts): string | undefined {
  const folder = `${settings.current.rig.sites[0].config.cwd}/`;
  const paths = recorder.patchedPaths.map((path) =>
    path.startsWith(folder) ? path.slice(folder.length) : path,
  );
  if (paths.length === 0) return undefined;
  const more = paths.length > MAX_LISTED_FILES ? `\nand ${paths.length - MAX_LISTED_FILES} more` : "";
  return `Files that you have edited:\n${paths.slice(-MAX_LISTED_FILES).join("\n")}${more}`;
}

function runningCommands({ sessions }: ThreadParts): string | undefined {
  const lines = sessions.running().map(({ id, command }) => `Session ${id}: ${truncateMiddle(command, 40)}`);
  return lines.length > 0 ? `Commands that are still running:\n${lines.join("\n")}` : undefined;
}
