// The state of the world as the model knows it. Each section is told once, and again only when it changes.
import { type HistoryEntry, type MessageEntry, textMessage } from "../protocol/history.ts";
import type { ContextTag } from "./compaction/kinds.ts";

export interface Section {
  readonly role: "developer" | "user";
  /** Set for a section that is sent as a message of its own, after the others of its role. */
  readonly standsAlone?: true;
  /** For one that stands alone: see `MessageEntry.output_of`. */
  readonly outputOf?: string;
  /** How its text begins, whatever it says. By this it is found in the history. */
  readonly marker: string;
  /** Begins with the marker. Undefined when there is nothing to say. */
  readonly text: string | undefined;
}

const REPLACES = "\n(This replaces the earlier one.)";
const WITHDRAWN = "\n(The earlier one no longer applies.)";

/** A section whose text stands between `<tag>` and `</tag>`. */
export function taggedSection<Role extends Section["role"]>(
  role: Role,
  tag: Role extends "user" ? ContextTag : string,
  body: string | undefined,
): Section {
  return { role, marker: `<${tag}>`, text: body ? `<${tag}>\n${body}\n</${tag}>` : undefined };
}

/** The messages that bring the model up to date, the developer's first. */
export function sectionUpdates(
  sections: readonly Section[],
  history: readonly HistoryEntry[],
): MessageEntry[] {
  const messages = history.filter((entry) => entry.type === "message");
  return (["developer", "user"] as const).flatMap((role) => {
    const ofRole = sections.filter((section) => section.role === role);
    const groups = [
      ofRole.filter((section) => !section.standsAlone),
      ...ofRole.filter((section) => section.standsAlone).map((section) => [section]),
    ];
    return groups.flatMap((group) => {
      const texts = group.flatMap((section) => updateFor(section, lastTold(section, messages)) ?? []);
      if (texts.length === 0) return [];
      const output_of = group[0]?.outputOf;
      return [{ ...textMessage(role, ...texts), ...(output_of !== undefined && { output_of }) }];
    });
  });
}

function updateFor({ marker, text }: Section, told: string | undefined): string | undefined {
  if (told === undefined) return text;
  const update = text === undefined ? marker + WITHDRAWN : text + REPLACES;
  return told === text || told === update ? undefined : update;
}

/** The history itself is the record of what was told, so this holds after a resume, also of a Codex thread. */
function lastTold({ role, marker }: Section, messages: readonly MessageEntry[]): string | undefined {
  for (let index = messages.length - 1; index >= 0; index--) {
    const entry = messages[index];
    if (entry?.role !== role) continue;
    const part = entry.content.find((part) => part.type === "input_text" && part.text.startsWith(marker));
    if (part?.type === "input_text") return part.text;
  }
  return undefined;
}
