// The lines around the composer: what is going on above it, and how things stand below.
import type { TaskKind, ThreadInfo } from "../../protocol/events.ts";
import type { App } from "./app.ts";
import { cost, duration, plural } from "./format.ts";
import { goalBadge } from "./goal-status.ts";
import { dotted, excerpt, fit, safeLine, spread } from "./layout.ts";
import type { Session } from "./session.ts";
import { cyan, dim, magenta, red, yellow } from "./style.ts";
import { planLines } from "./transcript/items.ts";

export const SPINNER_MS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SANDBOX_NAMES = {
  readOnly: "read-only",
  workspaceWrite: "workspace",
  dangerFullAccess: "full access",
  externalSandbox: "external sandbox",
};
const DOING: Partial<Record<TaskKind, string>> = {
  compact: "Compacting",
  shell: "Running",
  review: "Reviewing",
};

export function modelName({ model, reasoningEffort }: ThreadInfo): string {
  return safeLine(reasoningEffort ? `${model} ${reasoningEffort}` : model);
}

export function permissionMode({ sandbox, approvalPolicy, approvalsReviewer }: ThreadInfo): string {
  const name = SANDBOX_NAMES[sandbox.type];
  if (approvalPolicy === "never") return sandbox.type === "dangerFullAccess" ? name : `${name}, never asks`;
  if (approvalsReviewer === "auto_review") return `${name}, reviewed`;
  return approvalPolicy === "untrusted" ? `${name}, always asks` : name;
}

export function footerLine({ session, setup, transcript }: App, width: number): string {
  const { info } = session.thread;
  const { backgroundCount } = transcript;
  const left = dotted([
    info.mode === "plan" && magenta("plan mode"),
    goalBadge(session.goal),
    dim(modelName(info)),
    (info.sandbox.type === "dangerFullAccess" ? red : dim)(
      info.mode === "plan" ? "read-only" : permissionMode(info),
    ),
    setup.branch && dim(safeLine(setup.branch)),
    backgroundCount > 0 && cyan(`${plural(backgroundCount, "command")} running (/ps)`),
  ]);
  return spread(`  ${left}`, dotted([contextLeft(session), dim(cost(session.usage.costUsd) ?? "")]), width);
}

function contextLeft({ context }: Session): string {
  if (!context) return dim("? for keys");
  const percent = Math.max(0, Math.floor(100 * (1 - context.used / context.window)));
  return (percent < 20 ? yellow : dim)(`${percent}% context left`);
}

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
  const keys = [dim("esc to interrupt"), offersBackground && dim("ctrl+b to background")];
  const status = turn.isInterrupting ? "Stopping" : fit(dotted([doing, time, ...keys]), width - 2);
  return ["", `${cyan(mark)} ${status}`, ...planLines(turn.plan ?? [], width)];
}

export function waitingLine(label: string, text: string, width: number): string {
  return fit(`  ${dim(`↳ ${label}`)} ${excerpt(text)}`, width);
}
