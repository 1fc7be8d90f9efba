// The facts that the status line and the terminal's title are made of, under Codex's names.
import { hostname } from "node:os";
import { basename } from "node:path";
import { VERSION } from "../../../base/version.ts";
import type { ThreadInfo } from "../../../protocol/events.ts";
import type { ConfigRequest } from "../../../protocol/requests.ts";
import type { Setup } from "../../../protocol/setup.ts";
import { cost, shortPath, tokens } from "../format.ts";
import { safeLine } from "../layout.ts";
import type { Session } from "../session.ts";
import { red, type Style, yellow } from "../style.ts";
import type { Transcript } from "../transcript/transcript.ts";

interface Facts {
  readonly config: ConfigRequest;
  readonly setup: Setup;
  readonly session: Session;
  readonly transcript: Transcript;
}

interface StatusItem {
  /** Nothing while there is nothing to tell. */
  text(facts: Facts): string | false | null | undefined;
  /** The colour that it takes when it needs attention. */
  alarm?(facts: Facts): Style | undefined;
  /** Those at the end of the status line keep to its right edge, and are the last to give way. */
  readonly isMeter?: true;
}

const LOW_CONTEXT_PERCENT = 20;
const SANDBOX_NAMES = {
  readOnly: "read-only",
  workspaceWrite: "workspace",
  dangerFullAccess: "full access",
  externalSandbox: "external sandbox",
};

export const STATUS_ITEMS: Readonly<Record<string, StatusItem>> = {
  "model-with-reasoning": { text: (facts) => modelName(infoOf(facts)) },
  model: { text: (facts) => infoOf(facts).model },
  reasoning: { text: (facts) => infoOf(facts).reasoningEffort },
  provider: { text: (facts) => infoOf(facts).modelProvider },
  "fast-mode": { text: (facts) => isFast(facts) && "fast" },
  permissions: {
    text: (facts) => (infoOf(facts).mode === "plan" ? "read-only" : permissionMode(infoOf(facts))),
    alarm: (facts) => (infoOf(facts).sandbox.type === "dangerFullAccess" ? red : undefined),
  },
  "approval-mode": { text: (facts) => approvalMode(infoOf(facts)) },
  "current-dir": { text: (facts) => shortPath(infoOf(facts).cwd) },
  "project-name": { text: ({ setup }) => basename(setup.projectRoot) },
  "git-branch": { text: ({ setup }) => setup.branch },
  "thread-name": { text: ({ session }) => session.name },
  "thread-id": { text: (facts) => infoOf(facts).id },
  activity: { text: activity },
  "run-state": { text: (facts) => activity(facts) ?? "Ready" },
  "task-progress": { text: taskProgress },
  "raw-output": { text: ({ transcript }) => transcript.isRaw && "raw output" },
  profile: { text: ({ config }) => config.profile },
  hostname: { text: () => hostname() },
  "app-name": { text: () => "Tiro" },
  version: { text: () => VERSION },
  "context-remaining": contextMeter((left) => `${left}% context left`),
  "context-used": contextMeter((left) => `${100 - left}% context used`),
  "context-window-size": tokenMeter("window", (facts) => infoOf(facts).contextWindow),
  "used-tokens": tokenMeter("used", ({ session }) => session.usage.inputTokens + session.usage.outputTokens),
  "total-input-tokens": tokenMeter("in", ({ session }) => session.usage.inputTokens),
  "total-output-tokens": tokenMeter("out", ({ session }) => session.usage.outputTokens),
  "estimated-thread-cost": { text: ({ session }) => cost(session.usage.costUsd), isMeter: true },
};

const OTHER_NAMES: ReadonlyMap<string, string> = new Map([
  ["codex-version", "version"],
  ["context-usage", "context-used"],
  ["model-name", "model"],
  ["project", "project-name"],
  ["project-root", "project-name"],
  ["session-id", "thread-id"],
  ["spinner", "activity"],
  ["status", "run-state"],
  ["thread", "thread-name"],
  ["thread-title", "thread-name"],
]);

/** Codex's items that Tiro has nothing to show for. */
const LEFT_OUT =
  /^(five-hour-limit|weekly-limit|thread-credits|daybreak|workspace-headline|pull-request-number|branch-changes)$/;

/** The items that `written` names, each once and under its present name. */
export function itemNames(written: readonly string[]): string[] {
  const names = written.map((name) => OTHER_NAMES.get(name) ?? name);
  return [...new Set(names)].filter((name) => Object.hasOwn(STATUS_ITEMS, name));
}

export function unknownItems(written: readonly string[]): string[] {
  return written.filter((name) => itemNames([name]).length === 0 && !LEFT_OUT.test(name));
}

/** Safe to show; empty while there is nothing to tell. */
export function itemText(name: string, facts: Facts): string {
  return safeLine(STATUS_ITEMS[name]?.text(facts) || "");
}

export function modelName({ model, reasoningEffort }: ThreadInfo): string {
  return safeLine(reasoningEffort ? `${model} ${reasoningEffort}` : model);
}

export function permissionMode({ sandbox, approvalPolicy, approvalsReviewer }: ThreadInfo): string {
  const name = SANDBOX_NAMES[sandbox.type];
  if (approvalPolicy === "never") return sandbox.type === "dangerFullAccess" ? name : `${name}, never asks`;
  if (approvalsReviewer === "auto_review") return `${name}, reviewed`;
  return approvalPolicy === "untrusted" ? `${name}, always asks` : name;
}

export function approvalMode({ approvalPolicy }: ThreadInfo): string {
  return typeof approvalPolicy === "string" ? approvalPolicy : "granular";
}

export function isFast({ setup }: Facts): boolean {
  return setup.serviceTier === "fast" || setup.serviceTier === "priority";
}

function infoOf({ session }: Facts): ThreadInfo {
  return session.thread.info;
}

function activity({ session }: Facts): string | undefined {
  return session.asker.isAsking ? "Waiting for you" : session.turn && "Working";
}

function taskProgress({ session }: Facts): string | false {
  const plan = session.turn?.plan ?? [];
  const done = plan.filter(({ status }) => status === "completed");
  return plan.length > 0 && `${done.length}/${plan.length} steps`;
}

function contextMeter(words: (percentLeft: number) => string): StatusItem {
  const left = ({ session: { context } }: Facts): number =>
    context ? Math.max(0, Math.floor(100 * (1 - context.used / context.window))) : 100;
  return {
    text: (facts) => facts.session.context && words(left(facts)),
    alarm: (facts) => (left(facts) < LOW_CONTEXT_PERCENT ? yellow : undefined),
    isMeter: true,
  };
}

function tokenMeter(word: string, count: (facts: Facts) => number): StatusItem {
  return { text: (facts) => count(facts) > 0 && `${tokens(count(facts))} ${word}`, isMeter: true };
}
