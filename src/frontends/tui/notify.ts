// Calls the user back to a terminal that they are not watching.
import { excerpt } from "./layout.ts";
import type { Preferences } from "./preferences.ts";
import type { Ui } from "./ui.ts";

/** A terminal that does not report its focus counts as unwatched this long after the last key. */
const AWAY_MS = 30_000;
const MAX_LENGTH = 120;
const SHOWS_OSC9 = /^(iTerm\.app|ghostty|WezTerm|WarpTerminal|xterm-kitty)$/;

/** Codex's names, which `tui.notifications` may list. */
export type Occasion = "agent-turn-complete" | "approval-requested" | "user-input-requested";

export type Notify = (occasion: Occasion, text: string) => void;

export function notify(ui: Ui, settings: Preferences["tui"], occasion: Occasion, text: string): void {
  const { notifications, notification_method: method, notification_condition: condition } = settings;
  const isWanted = Array.isArray(notifications) ? notifications.includes(occasion) : notifications;
  const isWatched = ui.terminal.isFocused ?? performance.now() - ui.lastKeyAt < AWAY_MS;
  if (!isWanted || (isWatched && condition !== "always")) return;

  const { TERM_PROGRAM, TERM = "" } = process.env;
  const usesOsc9 = method === "auto" ? SHOWS_OSC9.test(TERM_PROGRAM ?? TERM) : method === "osc9";
  const message = excerpt(text.slice(0, MAX_LENGTH));
  ui.terminal.send(usesOsc9 ? `\x1b]9;Tiro: ${message}\x07` : "\x07");
}
