import { type MessageEntry, textMessage, textOf } from "../../protocol/history.ts";
import { SUMMARY_TAG } from "./kinds.ts";

const LEAD_IN = `${SUMMARY_TAG}\nThe conversation outgrew the context window, and these notes of yours stand for its earlier part. They are not the user's words. Go on from where they end, and do not redo finished work.\n\n`;
const END = "\n</conversation_summary>";

export function summaryMessage(summary: string): MessageEntry {
  return textMessage("user", LEAD_IN + summary + END);
}

/** What `summaryMessage` was given. */
export function summaryText({ content }: MessageEntry): string {
  return textOf(content.slice(0, 1)).replace(LEAD_IN, "").replace(END, "");
}

/** The facts that code keeps across a compaction. */
export function carriedOverMessage(facts: readonly string[]): MessageEntry[] {
  if (facts.length === 0) return [];
  return [textMessage("user", `<carried_over>\n${facts.join("\n\n")}\n</carried_over>`)];
}
