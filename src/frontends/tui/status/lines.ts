// The status line below the composer, and the terminal's title.
import type { App } from "../app.ts";
import { plural } from "../format.ts";
import { goalBadge } from "../goal-status.ts";
import { dotted, spread } from "../layout.ts";
import { cyan, dim, magenta } from "../style.ts";
import { itemNames, itemText, STATUS_ITEMS } from "./items.ts";

export const DEFAULT_ITEMS = {
  status_line: [
    "model-with-reasoning",
    "fast-mode",
    "permissions",
    "git-branch",
    "raw-output",
    "context-remaining",
    "estimated-thread-cost",
  ],
  terminal_title: ["activity", "app-name", "project-name", "thread-name"],
};

export type Place = keyof typeof DEFAULT_ITEMS;

export function itemsIn(place: Place, { preferences }: App): string[] {
  return itemNames(preferences.tui[place] ?? DEFAULT_ITEMS[place]);
}

/** Whatever is chosen, it tells of plan mode, a goal, `/ide`, commands in the background and a sandbox that is off. */
export function statusLine(app: App, width: number, chosen = itemsIn("status_line", app)): string {
  const { session, transcript, preferences } = app;
  const { mode, sandbox } = session.thread.info;
  const hidesDanger = sandbox.type === "dangerFullAccess" && !chosen.includes("permissions");
  const names = hidesDanger ? ["permissions", ...chosen] : chosen;
  const shown = names.map((name) => {
    const alarm = preferences.tui.status_line_use_colors && STATUS_ITEMS[name]?.alarm?.(app);
    return (alarm || dim)(itemText(name, app));
  });
  const firstMeter = names.findLastIndex((name) => !STATUS_ITEMS[name]?.isMeter) + 1;
  const left = dotted([
    mode === "plan" && magenta("plan mode"),
    goalBadge(session.goal),
    app.ide?.isOn && cyan("editor on"),
    ...shown.slice(0, firstMeter),
    transcript.backgroundCount > 0 && cyan(`${plural(transcript.backgroundCount, "command")} running (/ps)`),
  ]);
  const right = dotted([
    ...shown.slice(firstMeter),
    !session.context && dim(app.ui.keymap.hint("composer.toggle_shortcuts", "for keys")),
  ]);
  return spread(`  ${left}`, right, width);
}

/** Whatever is chosen, it tells of a microphone that is on. */
export function titleOf(app: App, chosen = itemsIn("terminal_title", app)): string {
  const microphone = app.session.voice?.isListening && "Microphone on";
  return [microphone, ...chosen.map((name) => itemText(name, app))].filter(Boolean).join(" · ");
}
