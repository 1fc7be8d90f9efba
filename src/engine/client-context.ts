// What a front end adds to the prompt besides the user's input.
import { quickHash } from "../base/hash.ts";
import type { Config } from "../config/config.ts";
import { flag, orIgnored, readSettings, table } from "../config/schema.ts";
import { withoutClosingTag } from "../context/frames.ts";
import type { Section } from "../context/sections.ts";
import type { ContextEntry, Mail } from "../protocol/events.ts";
import { type MessageEntry, textOf } from "../protocol/history.ts";
import type { ThreadParts } from "./thread-parts.ts";

const RETAINED_KEY = "clientMessages";
const MAX_RETAINED = 100;

const ClientSettingsSchema = table(() => ({
  features: table(() => ({
    untrusted_as_tool_output: orIgnored(flag),
    retain_client_developer_messages: orIgnored(flag),
  })),
}));

export function clientSection(key: string, { value, kind }: ContextEntry, { layers }: Config): Section {
  const marker = `<client_context key=${JSON.stringify(key)}>`;
  const text = value
    ? `${marker}\n${withoutClosingTag("client_context", value)}\n</client_context>`
    : undefined;
  if (kind === "application") return { role: "developer", marker, text, standsAlone: true };
  const isToolOutput = readSettings(ClientSettingsSchema, layers).features?.untrusted_as_tool_output;
  return { role: "user", marker, text, standsAlone: true, ...(isToolOutput && { outputOf: key }) };
}

/** In the history, a client's message looks like one of Tiro's own notes, so the thread keeps its hash. */
export function noteClientMessage({ role, text, wakes }: Mail, parts: ThreadParts): void {
  if (role !== "developer" || wakes) return;
  const { features } = readSettings(ClientSettingsSchema, parts.settings.current.config.layers);
  if (!features?.retain_client_developer_messages) return;
  parts.recorder.saveState(RETAINED_KEY, [...retainedHashes(parts), quickHash(text)].slice(-MAX_RETAINED));
}

/** Tells the client's messages that a compaction should keep. */
export function isFromClient(parts: ThreadParts): (entry: MessageEntry) => boolean {
  const hashes = retainedHashes(parts);
  return ({ role, content, client_tool }) =>
    client_tool?.retain ?? (role === "developer" && hashes.includes(quickHash(textOf(content))));
}

function retainedHashes({ recorder }: ThreadParts): readonly unknown[] {
  const stored = recorder.readState(RETAINED_KEY);
  return Array.isArray(stored) ? stored : [];
}
