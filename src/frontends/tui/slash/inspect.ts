// The commands that only show how things stand.
import type { Decision } from "../../../protocol/decisions.ts";
import type { ThreadInfo } from "../../../protocol/events.ts";
import { SANDBOX_MODES } from "../../../protocol/policies.ts";
import type { App } from "../app.ts";
import { cost, shortPath, tokenCounts, tokens } from "../format.ts";
import { columns, dotted, excerpt, hang, pad, safeLine, widthOf } from "../layout.ts";
import { approvalMode, modelName } from "../status/items.ts";
import { bold, cyan, dim, green, red, yellow } from "../style.ts";
import { note, warning } from "../transcript/cell.ts";

const BAR_WIDTH = 40;
const GOOD_OUTCOMES = ["allowed", "approved", "completed"];
const BAD_OUTCOMES = ["forbidden", "declined", "denied", "failed", "stopped"];

export async function status({ session, setup, transcript }: App): Promise<void> {
  const { info } = session.thread;
  const { used, window, total } = await session.thread.request("readContext", {});
  const instructions = await session.thread.request("listInstructionFiles", {});
  const isUnpriced = total.costUsd === undefined && total.inputTokens > 0;
  const facts = Object.entries({
    Model: dotted([modelName(info), safeLine(info.modelProvider)]),
    Folder: dotted([shortPath(info.cwd), safeLine(setup.branch ?? ""), setup.trust ?? "not trusted"]),
    Sandbox: sandboxWords(info),
    Approvals: `${approvalMode(info)}, answered by ${info.approvalsReviewer === "user" ? "you" : "a reviewer model"}`,
    Instructions: instructions.map((path) => shortPath(path, info.cwd)).join(", ") || "no AGENTS.md",
    Context: `${tokens(used)} of ${tokens(window)} tokens`,
    Tokens: tokenCounts(total),
    Cost: isUnpriced ? "unknown for this model" : `${cost(total.costUsd) ?? "$0.00"} at list prices`,
    Thread:
      dotted([safeLine(session.name ?? ""), safeLine(info.id)]) + (info.path === null ? " (not stored)" : ""),
  }).map(([name, value]) => [dim(name), value] as const);
  transcript.add(({ width }) => columns(facts, width));
}

export function warnings({ transcript }: App): void {
  const cells = [...transcript.warnings].map(warning);
  transcript.add(
    cells.length === 0 ? note("There has been no warning.") : (view) => cells.flatMap((cell) => cell(view)),
  );
}

function sandboxWords({ sandbox }: ThreadInfo): string {
  if (sandbox.type === "dangerFullAccess") return red("none");
  const roots = sandbox.type === "workspaceWrite" ? sandbox.writableRoots : [];
  const network = sandbox.networkAccess ? "network" : "no open network";
  return dotted([SANDBOX_MODES[sandbox.type], ...roots.map((path) => `also ${shortPath(path)}`), network]);
}

export async function context({ session, transcript }: App): Promise<void> {
  const report = await session.thread.request("readContext", {});
  const { used, window, compactsAt } = report;
  session.context = report;
  const parts = report.parts.filter((part) => part.tokens > 0).sort((a, b) => b.tokens - a.tokens);
  const labelWidth = Math.max(0, ...parts.map(({ label }) => widthOf(safeLine(label)))) + 2;
  const heading = dotted([
    bold(`${tokens(used)} of ${tokens(window)} tokens`),
    dim(`compacts at ${tokens(compactsAt)}`),
  ]);
  transcript.add(({ width }) => {
    const size = Math.max(1, Math.min(BAR_WIDTH, width - labelWidth - 10));
    const wholeSize = labelWidth + 7 + size;
    const filled = bar(used / window, wholeSize);
    const rows = parts.map(
      (part) =>
        `  ${pad(safeLine(part.label), labelWidth)}${tokens(part.tokens).padStart(5)}  ${cyan(bar(part.tokens / used, size))}`,
    );
    return [
      ...hang("  ", heading, width),
      `  ${cyan(filled)}${dim("─".repeat(wholeSize - filled.length))}`,
      ...rows,
    ];
  });
}

function bar(share: number, size: number): string {
  return "━".repeat(Math.max(1, Math.round(Math.min(1, share) * size)));
}

export async function why(app: App): Promise<void> {
  const { session, transcript } = app;
  const isStored = session.prompts.length > 0 && session.thread.info.path !== null;
  const timeline = isStored
    ? await app.client.request("readTimeline", { query: app.threadQuery })
    : undefined;
  const decisions = [...(timeline?.parts.findLast(({ turn }) => turn)?.decisions ?? session.decisions)];
  if (decisions.length === 0) transcript.add(note("Nothing has been decided yet."));
  else transcript.add(({ width }) => decisions.flatMap((decision) => decisionLines(decision, width)));
}

function decisionLines(
  { by, outcome, kind, subject, reason, source, turnId }: Decision,
  width: number,
): string[] {
  const otherwise = BAD_OUTCOMES.includes(outcome) ? red : yellow;
  const colour = GOOD_OUTCOMES.includes(outcome) ? green : otherwise;
  const what = excerpt(subject === turnId ? kind : `${kind}: ${subject}`);
  const grounds = safeLine(`by ${by}: ${reason}${source ? ` (${source})` : ""}`);
  return hang(`  ${pad(colour(safeLine(outcome)), 11)} `, `${what}\n${dim(grounds)}`, width);
}
