// What is going on, told above the composer.
import type { TaskKind } from "../../protocol/events.ts";
import type { App } from "./app.ts";
import { duration } from "./format.ts";
import { dotted, excerpt, fit, safeLine } from "./layout.ts";
import { cyan, dim, yellow } from "./style.ts";
import { planLines } from "./transcript/items.ts";

export const SPINNER_MS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const DOING: Partial<Record<TaskKind, string>> = {
  compact: "Compacting",
  shell: "Running",
  review: "Reviewing",
};

export function activityLines(
  { session, preferences, transcript, ui }: App,
  width: number,
  hasDialog: boolean,
): string[] {
  const { turn, asker } = session;
  if (asker.countdown !== undefined)
    return ["", yellow(`  Tiro goes on without an answer in ${asker.countdown}s. Any key stops this.`)];
  if (!turn || hasDialog) return [];
  const elapsed = performance.now() - turn.startedAt;
  const mark = preferences.tui.animations
    ? SPINNER.charAt(Math.floor(elapsed / SPINNER_MS) % SPINNER.length)
    : "●";
  const time = elapsed >= 1000 && dim(duration(elapsed - (elapsed % 1000)));
  const doing = safeLine(turn.status ?? DOING[turn.task] ?? "Working");
  const offersBackground = transcript.hasCommandInForeground && ui.composer.isEmpty;
  const keys = [
    dim(ui.keymap.hint("chat.interrupt_turn", "to interrupt")),
    offersBackground && dim(ui.keymap.hint("chat.background_command", "to background")),
  ];
  const status = turn.isInterrupting ? "Stopping" : fit(dotted([doing, time, ...keys]), width - 2);
  return ["", `${cyan(mark)} ${status}`, ...planLines(turn.plan ?? [], width)];
}

export function waitingLine(label: string, text: string, width: number): string {
  return fit(`  ${dim(`↳ ${label}`)} ${excerpt(text)}`, width);
}
