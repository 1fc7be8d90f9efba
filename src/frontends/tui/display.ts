// Puts the settings of the display in force.
import type { Table } from "../../config/toml.ts";
import { type Preferences, readPreferences } from "./preferences.ts";
import { unknownItems } from "./status/items.ts";
import { themeColours } from "./terminal/themes.ts";
import type { Transcript } from "./transcript/transcript.ts";
import type { Ui } from "./ui.ts";

export function applyPreferences(ui: Ui, transcript: Transcript, settings: Table): Preferences {
  const warn = (message: string): void => transcript.warn(message);
  const preferences = readPreferences(settings, warn);
  const { tui, hide_agent_reasoning: hides, show_raw_agent_reasoning: showsRaw } = preferences;
  const reasoning = showsRaw ? "raw" : "summary";
  transcript.reasoning = hides ? "none" : reasoning;
  transcript.rendering = tui.rendering;

  const colours = themeColours(tui.theme ?? "ansi");
  if (!colours)
    warn(`There is no theme ${tui.theme}, so the terminal's own colours are used. /theme picks one.`);
  ui.terminal.setTheme(colours ?? []);
  for (const name of unknownItems(tui.status_line ?? []))
    warn(`tui.status_line has no item ${name}. /statusline lists them.`);
  for (const name of unknownItems(tui.terminal_title ?? []))
    warn(`tui.terminal_title has no item ${name}. /title lists them.`);
  return preferences;
}
