// Claude Code's settings.json: its variables and its hooks. Nothing in it grants a permission here.
import { join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { redactorFor } from "../../base/redact.ts";
import { HOOK_EVENTS } from "../../protocol/hook-runs.ts";
import { entriesAt, type Place } from "./place.ts";

const CLAUDES_OWN = /^(ANTHROPIC|CLAUDE|DISABLE|MCP|OTEL|AWS_BEARER|BASH_(DEFAULT|MAX)|MAX_(MCP|THINKING))_/;

const Group = v.object({ matcher: v.optional(v.string()), hooks: v.array(v.unknown()) });
/** Strict, since a field that Tiro does not know may narrow when the hook runs. */
const Command = v.strictObject({
  type: v.literal("command"),
  command: v.pipe(v.string(), v.nonEmpty()),
  timeout: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(1))),
  async: v.optional(v.boolean()),
  statusMessage: v.optional(v.string()),
});

export function findSettings(place: Place): void {
  const source = join(place.from, "settings.json");
  const settings = place.readJson(source);
  for (const [name, value] of entriesAt(settings, "env"))
    if (typeof value !== "object") offerVariable(place, source, name, String(value));
  for (const [event, groups] of entriesAt(settings, "hooks"))
    place.attempt(`The ${event} hook in ${source}`, () => offerHooks(place, source, event, groups));
  if (settings.permissions || settings.sandbox)
    place.notes.add(`The permissions in ${source} are left out, denials too. Tiro has rules of its own.`);
  for (const [name, isOn] of entriesAt(settings, "enabledPlugins"))
    if (isOn === true) place.leaveOut(`The plugin ${name}`, "install it with tiro plugin add");
}

function offerVariable(place: Place, source: string, name: string, value: string): void {
  if (CLAUDES_OWN.test(name)) return;
  const line = `${name}=${value}`;
  const isSecret = redactorFor({ env: { [name]: value }, tables: [], homes: [] })(line) !== line;
  if (place.project)
    place.leaveOut(`The variable ${name}`, "a project's could start a program outside the sandbox");
  else if (isSecret) place.leaveOut(`The variable ${name}`, "every command could read it");
  else {
    const about = { kind: "settings", name, source, detail: value } as const;
    place.offerSetting(about, ["shell_environment_policy", "set", name], value);
  }
}

function offerHooks(place: Place, source: string, name: string, written: unknown): void {
  if (!HOOK_EVENTS.some((event) => event === name)) throw new TiroError("Tiro has no such event");
  if (!v.is(v.array(Group), written)) throw new TiroError("its form is not known");
  const isCommand = (hook: unknown): hook is v.InferOutput<typeof Command> => v.is(Command, hook);
  if (!written.every(({ hooks }) => hooks.every(isCommand)))
    place.leaveOut(`A ${name} hook in ${source}`, "it is not a plain command");
  const groups = written
    .map(({ matcher, hooks }) => ({ ...(matcher && { matcher }), hooks: hooks.filter(isCommand) }))
    .filter(({ hooks }) => hooks.length > 0);
  const detail = groups.flatMap(({ hooks }) => hooks.map(({ command }) => command)).join("; ");
  if (groups.length > 0) place.offerSetting({ kind: "hook", name, source, detail }, ["hooks", name], groups);
}
