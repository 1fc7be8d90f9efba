// The settings that the terminal UI reads.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { type Table, tableWithout } from "../../config/toml.ts";

const on = v.optional(v.boolean(), true);
const off = v.optional(v.boolean(), false);
const names = v.optional(v.array(v.string()));

/** A wrong value of one of these is set aside with a warning, since it only changes how things look. */
const Looks = {
  status_line: names,
  status_line_use_colors: on,
  terminal_title: names,
  theme: v.optional(v.string()),
  raw_output_mode: off,
  rendering: v.optional(v.object({ math: on, mermaid: on, tables: on, lists: on }), {}),
  resume_cwd: v.optional(v.picklist(["current", "session"]), "current"),
};

const Schema = v.object({
  hide_agent_reasoning: off,
  show_raw_agent_reasoning: off,
  history: v.optional(
    v.object({
      persistence: v.optional(v.picklist(["save-all", "none"]), "save-all"),
      max_bytes: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
    }),
    {},
  ),
  tui: v.optional(
    v.object({
      animations: on,
      notifications: v.optional(v.union([v.boolean(), v.array(v.string())]), true),
      notification_method: v.optional(v.picklist(["auto", "osc9", "bel"]), "auto"),
      notification_condition: v.optional(v.picklist(["unfocused", "always"]), "unfocused"),
      ...Looks,
    }),
    {},
  ),
});

export type Preferences = v.InferOutput<typeof Schema>;

export function readPreferences(settings: Table, warn: (message: string) => void): Preferences {
  const parsed = v.safeParse(Schema, settings);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const path = v.getDotPath(issue) ?? "";
  const message = `The setting ${path} must be ${issue.expected}, not ${issue.received}. Fix it in config.toml.`;
  const [table, key = ""] = path.split(".");
  if (table !== "tui" || !Object.hasOwn(Looks, key)) throw new TiroError(message);
  warn(message);
  return readPreferences(tableWithout(settings, [table, key]), warn);
}
