// The settings that the terminal UI reads.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";

const Schema = v.object({
  hide_agent_reasoning: v.optional(v.boolean(), false),
  show_raw_agent_reasoning: v.optional(v.boolean(), false),
  history: v.optional(
    v.object({
      persistence: v.optional(v.picklist(["save-all", "none"]), "save-all"),
      max_bytes: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
    }),
    {},
  ),
  tui: v.optional(
    v.object({
      animations: v.optional(v.boolean(), true),
      notifications: v.optional(v.union([v.boolean(), v.array(v.string())]), true),
      notification_method: v.optional(v.picklist(["auto", "osc9", "bel"]), "auto"),
      notification_condition: v.optional(v.picklist(["unfocused", "always"]), "unfocused"),
    }),
    {},
  ),
});

export type Preferences = v.InferOutput<typeof Schema>;

export function readPreferences(settings: unknown): Preferences {
  const parsed = v.safeParse(Schema, settings);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw new TiroError(
    `The setting ${v.getDotPath(issue)} must be ${issue.expected}, not ${issue.received}. Fix it in config.toml.`,
  );
}
