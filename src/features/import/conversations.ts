// Claude Code's conversations, as threads that can be resumed. What was said is kept; tool calls are not.
import { createHash } from "node:crypto";
import { statSync, utimesSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { VERSION } from "../../base/version.ts";
import { isFolder } from "../../config/homes.ts";
import { createRollout } from "../../store/create-rollout.ts";
import { fileLines } from "../../store/file-lines.ts";
import { activePath, namesIn, ownFileInPlace } from "../../store/rollout-files.ts";
import { ROLLOUT_FORMAT, type StoredLine } from "../../store/rollout-format.ts";
import type { Place } from "./place.ts";

const DAY_MS = 86_400_000;
const MAX_FILE_MIB = 256;
const TITLE_LENGTH = 100;
/** What Claude Code itself writes in the user's role. */
const NOT_TYPED =
  /^(<(command-|local-command-|bash-|ide_|system-reminder|task-notification)|\[Request interrupted)/;

const no = v.optional(v.literal(false));
const Line = v.object({
  type: v.picklist(["user", "assistant"]),
  cwd: v.pipe(v.string(), v.check(isAbsolute)),
  timestamp: v.pipe(
    v.string(),
    v.check((time) => Date.parse(time) > 0),
  ),
  isSidechain: no,
  isMeta: no,
  isCompactSummary: no,
  message: v.object({
    content: v.union([v.string(), v.array(v.object({ type: v.string(), text: v.optional(v.string()) }))]),
  }),
});

const JsonLine = v.pipe(v.string(), v.parseJson(), Line);

type Said = Pick<v.InferOutput<typeof Line>, "type" | "cwd" | "timestamp"> & { readonly text: string };

export function findConversations(place: Place, maxAgeDays: number, count: number): void {
  const root = join(place.from, "projects");
  const folders = place.project ? [] : namesIn(root).map((name) => join(root, name));
  const files = folders
    .filter(isFolder)
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".jsonl"))
    .map((path) => ({ path, stats: statSync(path, { throwIfNoEntry: false }) }))
    .flatMap(({ path, stats }) => (stats?.isFile() ? { path, size: stats.size, time: stats.mtimeMs } : []))
    .filter(({ time }) => time > Date.now() - maxAgeDays * DAY_MS)
    .sort((a, b) => b.time - a.time);
  for (const { path, size, time } of files.slice(0, count))
    place.attempt(path, () => {
      if (size > MAX_FILE_MIB * 2 ** 20) throw new TiroError(`it is larger than ${MAX_FILE_MIB} MiB`);
      offerConversation(place, path, time);
    });
}

function offerConversation(place: Place, source: string, updatedAt: number): void {
  const [first] = saidIn(source);
  if (!first) return;
  const { cwd, timestamp, text } = first;
  const id = idOf(basename(source), Date.parse(timestamp));
  if (ownFileInPlace(place.to, id)) return;
  const detail = text.slice(0, TITLE_LENGTH).replace(/\s+/g, " ");
  const about = { kind: "conversation", name: source, source, detail, cwd } as const;
  place.offer(about, activePath(place.to, id), id, async () => {
    const origin = {
      originator: "claude-code",
      cli_version: VERSION,
      source: "cli",
      tiro_format: ROLLOUT_FORMAT,
    };
    const path = createRollout(place.to, { id, timestamp, cwd, ...origin }, linesOf(saidIn(source)));
    // So that it does not pass for the latest thread.
    utimesSync(path, new Date(), new Date(updatedAt));
    return id;
  });
}

/** From the user's first words on. */
function* saidIn(path: string): Generator<Said> {
  let hasBegun = false;
  for (const { text: json } of fileLines(path)) {
    const { success, output: line } = v.safeParse(JsonLine, json);
    if (!success) continue;
    const { content } = line.message;
    const parts = typeof content === "string" ? [content] : content.map(({ text }) => text ?? "");
    const text = parts.filter((part) => part.trim() !== "" && !NOT_TYPED.test(part)).join("\n\n");
    hasBegun ||= line.type === "user" && text !== "";
    if (hasBegun && text !== "") yield { ...line, text };
  }
}

function linesOf(conversation: Iterable<Said>): StoredLine[] {
  const lines: StoredLine[] = [];
  let turnId = "";
  let timestamp = "";
  const add = (type: string, payload: StoredLine["payload"]): void =>
    void lines.push({ timestamp, type, payload });
  const endTurn = (): void => add("event_msg", { type: "task_complete", turn_id: turnId });
  for (const { type: role, text, timestamp: time } of conversation) {
    const isUser = role === "user";
    if (isUser && turnId !== "") endTurn();
    timestamp = time;
    if (isUser) {
      turnId = uuidV7();
      add("event_msg", { type: "task_started", turn_id: turnId });
    }
    add("response_item", {
      type: "message",
      role,
      content: [{ type: isUser ? "input_text" : "output_text", text }],
    });
    const item = isUser
      ? { type: "userMessage", content: [{ type: "text", text }] }
      : { type: "agentMessage", text, phase: null };
    add("tiro_item", { turnId, item: { ...item, id: uuidV7() } });
  }
  endTurn();
  return lines;
}

/** A UUID of version 7 that is the same each time, so that no conversation is imported twice. */
function idOf(name: string, time: number): string {
  const hash = createHash("sha256").update(name).digest("hex");
  const digits = `${time.toString(16).padStart(12, "0")}7${hash.slice(0, 3)}8${hash.slice(3, 18)}`;
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
