// Reads the hooks of one file, each by itself, so that a broken one takes no other with it.
import { createHash } from "node:crypto";
import * as v from "valibot";
import { describeError } from "../../base/errors.ts";
import type { Warn } from "../../config/layer.ts";
import { filledText, orIgnored, wholeNumber } from "../../config/schema.ts";
import { isTable } from "../../config/toml.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { HOOK_EVENTS, type HookEvent, type HookOrigin } from "../../protocol/hook-runs.ts";

const MAX_TIMEOUT_SECONDS = 24 * 60 * 60;
const NOT_EVENTS = ["state", "bypass_trust", "managed_dir", "windows_managed_dir"];
const WITHOUT_MATCHER: readonly HookEvent[] = ["UserPromptSubmit", "Stop"];
const GUARDS: readonly HookEvent[] = ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"];
/** These guard no single action, so to block is to stop the turn. */
export const GUARDS_OF_TURN: readonly HookEvent[] = [
  "SessionStart",
  "SubagentStart",
  "PreCompact",
  "PostCompact",
];
const CAN_BLOCK_ON_FAILURE: readonly HookEvent[] = [...GUARDS, ...GUARDS_OF_TURN, "Stop", "SubagentStop"];
const WITH_CONTEXT: readonly HookEvent[] = [
  "SessionStart",
  "SubagentStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
];
/** Codex's default, which its hash leaves out. */
const UNHASHED_CONTEXT_LIMIT = 2500;

export interface HookSource {
  readonly file: string;
  /** What its hooks' keys begin with. */
  readonly name: string;
  readonly origin: HookOrigin;
  readonly plugin?: Plugin;
  readonly events: unknown;
}

export interface Hook {
  readonly key: string;
  readonly source: HookSource;
  readonly event: HookEvent;
  readonly matcher: string | undefined;
  readonly command: string;
  readonly timeoutSeconds: number;
  readonly isAsync: boolean;
  /** It blocks when it gives no answer. That can only restrict, so the hash leaves it out. */
  readonly failsClosed: boolean;
  /** It blocks when it runs and fails. One that is skipped blocks only if it fails closed. */
  readonly blocksOnFailure: boolean;
  /** The most tokens of context that it may add, where it names a limit. */
  readonly contextLimit: number | undefined;
  readonly statusMessage: string | undefined;
  /** As Codex computes it, so that its stored hashes hold. */
  readonly hash: string;
  /** What it had before it got its `onFailure` or its `additionalContextLimit`. Neither changes what runs. */
  readonly earlierHashes: readonly string[];
  /** Where `commandWindows` has taken the place of `command`, the same hook with the latter. */
  readonly portable?: Hook;
  matches(names: readonly string[]): boolean;
}

const Group = v.object({ matcher: v.nullish(v.string()), hooks: v.array(v.unknown()) });
const Handler = v.object({
  type: v.literal("command", 'only the type "command" is supported'),
  command: v.pipe(
    v.string(),
    v.nonEmpty("its command is empty"),
    v.excludes("\0", "its command holds a NUL"),
  ),
  commandWindows: orIgnored(filledText),
  command_windows: orIgnored(filledText),
  timeout: v.nullish(v.pipe(v.number(), v.minValue(0))),
  async: v.nullish(v.boolean(), false),
  failClosed: v.fallback(v.nullish(v.boolean(), false), true),
  onFailure: v.nullish(v.fallback(v.picklist(["continue", "block"]), "block")),
  additionalContextLimit: orIgnored(wholeNumber(0)),
  statusMessage: v.nullish(v.string()),
});

const WindowsCommand = v.pick(Handler, ["commandWindows", "command_windows"]);

type Place = Pick<Hook, "source" | "event" | "matcher">;

export function hooksOf(source: HookSource, warn: Warn, platform = process.platform): Hook[] {
  const read = platform === "win32" ? windowsHookOf : hookOf;
  const skip = (what: string, why: string): [] => {
    warn(`${source.file}: ${what} is skipped: ${why}.`);
    return [];
  };
  if (!isTable(source.events)) return skip("`hooks`", "it must be a table of events");

  return Object.entries(source.events).flatMap(([name, groups]) => {
    if (NOT_EVENTS.includes(name)) return [];
    const event = HOOK_EVENTS.find((known) => known === name);
    if (!event) return skip(JSON.stringify(name), `the events are ${HOOK_EVENTS.join(", ")}`);
    if (!Array.isArray(groups)) return skip(event, "it must be a list");
    return groups.flatMap((group, index) => {
      const what = `a hook in entry ${index + 1} of ${event}`;
      if (!v.is(Group, group)) return skip(what, "the entry needs a list `hooks`, and text as its `matcher`");
      return group.hooks.flatMap((handler, position) => {
        try {
          const matcher = WITHOUT_MATCHER.includes(event) ? undefined : (group.matcher ?? undefined);
          return read(handler, { source, event, matcher }, `${index}:${position}`);
        } catch (error) {
          return skip(what, describeError(error));
        }
      });
    });
  });
}

function windowsHookOf(written: unknown, place: Place, position: string): Hook {
  if (!isTable(written)) return hookOf(written, place, position);
  const given = v.parse(WindowsCommand, written);
  const command = given.commandWindows ?? given.command_windows ?? written.command;
  const hook = hookOf({ ...written, command }, place, position);
  return command !== written.command && v.is(Handler, written)
    ? { ...hook, portable: hookOf(written, place, position) }
    : hook;
}

function hookOf(written: unknown, place: Place, position: string): Hook {
  const parsed = v.safeParse(Handler, written, { abortEarly: true });
  if (!parsed.success)
    throw new Error(`${v.getDotPath(parsed.issues[0]) ?? "hooks"}: ${parsed.issues[0].message}`);

  const { command, async: isAsync, failClosed } = parsed.output;
  const { source, event, matcher } = place;
  const statusMessage = parsed.output.statusMessage ?? undefined;
  const usual = event === "SessionEnd" || event === "Interrupt" ? 1 : 600;
  const timeout = Math.max(parsed.output.timeout ?? usual, 1);
  const eventName = event.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();
  const onFailure = parsed.output.onFailure ?? undefined;
  const failsClosed = failClosed && GUARDS.includes(event);
  const limit = WITH_CONTEXT.includes(event) ? parsed.output.additionalContextLimit : undefined;
  // The keys are in sorted order.
  const handler = {
    additionalContextLimit: limit === UNHASHED_CONTEXT_LIMIT ? undefined : limit,
    async: isAsync,
    command,
    onFailure,
    statusMessage,
    timeout,
    type: "command",
  };
  const hashOf = (fields: object): string =>
    sha256(JSON.stringify({ event_name: eventName, hooks: [fields], matcher }));
  const earlierForms = [undefined, "continue", onFailure].flatMap((before) => [
    { ...handler, onFailure: before },
    { ...handler, onFailure: before, additionalContextLimit: undefined },
  ]);
  return {
    ...place,
    key: `${source.name}:${eventName}:${position}`,
    command,
    timeoutSeconds: Math.min(timeout, MAX_TIMEOUT_SECONDS),
    isAsync,
    failsClosed,
    blocksOnFailure: failsClosed || (onFailure === "block" && CAN_BLOCK_ON_FAILURE.includes(event)),
    contextLimit: limit === 0 ? Number.POSITIVE_INFINITY : limit,
    statusMessage,
    hash: hashOf(handler),
    earlierHashes: earlierForms.map(hashOf),
    matches: compileMatcher(matcher),
  };
}

export function sha256(data: string | Buffer): string {
  return `sha256:${createHash("sha256").update(data).digest("hex")}`;
}

/** Plain names match exactly, and anything else is a regular expression. */
function compileMatcher(matcher: string | undefined): Hook["matches"] {
  if (!matcher || matcher === "*") return () => true;
  const pattern = new RegExp(/^[\w|]+$/.test(matcher) ? `^(${matcher})$` : matcher);
  return (names) => names.length === 0 || names.some((name) => pattern.test(name));
}
