// Asks whether an action may go ahead: what it is, why Tiro asks, and what each answer grants.
import { shellJoin } from "../../../base/text.ts";
import type {
  Action,
  ApprovalAnswer,
  ApprovalRequest,
  Permissions,
  Reach,
} from "../../../protocol/approvals.ts";
import type { FileUpdate } from "../../../protocol/items.ts";
import { shortPath } from "../format.ts";
import type { Action as KeyAction } from "../keys/actions.ts";
import { hang, safe, safeLine } from "../layout.ts";
import { bold, cyan, dim } from "../style.ts";
import { scriptLines } from "../transcript/command.ts";
import { changeLines } from "../transcript/diff.ts";
import type { Ui } from "../ui.ts";
import { choose, type Option } from "./choice.ts";
import { askLimitedGrant } from "./limited-grant.ts";
import { askText } from "./text-prompt.ts";

/** The two words lead to a further dialog. */
type Picked = ApprovalAnswer | "note" | "limits";

const LEADING_REASON_ROWS = 3;
const TITLES: Record<Action["type"], string> = {
  command: "Run this command?",
  patch: "Apply this change?",
  stdin: "Type this into the running command?",
  host: "Allow this connection?",
  permissions: "Grant these permissions?",
  tool: "Call this tool?",
};

/** Undefined if the request was withdrawn. */
export async function askApproval(
  ui: Ui,
  request: ApprovalRequest,
  cwd: string,
  signal: AbortSignal,
): Promise<ApprovalAnswer | undefined> {
  const choice = {
    title: TITLES[request.action.type] ?? "Allow this?",
    body: (width: number) => bodyLines(request, cwd, width),
    needsReading: ["command", "stdin"].includes(request.action.type) ? isYes : undefined,
    options: optionsOf(request),
    unlisted: [{ action: "approval.decline" as const }],
    escapeHint: ui.keymap.keysOf("approval.deny").includes("esc") ? "" : "refuse and stop the turn",
    signal,
  };
  for (let isUnasked = true; !signal.aborted; isUnasked = false) {
    const answer = await choose(ui, { ...choice, isUnasked });
    if (answer === undefined) break;
    if (typeof answer !== "string") return answer;
    const { action } = request;
    const isLimited = answer === "limits" && action.type === "permissions";
    const fuller = await (isLimited ? askLimitedGrant(ui, action.permissions, signal) : askNote(ui, signal));
    if (fuller) return fuller;
  }
  return signal.aborted ? undefined : { type: "abort" };
}

async function askNote(ui: Ui, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
  const note = await askText(ui, { title: "What should Tiro do instead?", signal });
  return note === undefined ? undefined : { type: "decline", ...(note && { note }) };
}

function isYes(answer: Picked): boolean {
  return typeof answer !== "string" && answer.type !== "decline";
}

/** The model writes part of the reason, and must not push the action out of view with it. */
export function bodyLines(
  request: Pick<ApprovalRequest, "action" | "summary" | "reason">,
  cwd: string,
  width: number,
): string[] {
  const reason = hang(
    "  ",
    dim(sentence(request.reason.replaceAll(` ${cwd}/`, " ./").replace(/\s+/g, " "))),
    width,
  );
  const action = actionLines(request, cwd, width);
  return reason.length > LEADING_REASON_ROWS ? [...action, "", ...reason] : [...reason, "", ...action];
}

function sentence(text: string): string {
  return safeLine(text.charAt(0).toUpperCase() + text.slice(1)).replace(/(?<![.?!])$/, ".");
}

function actionLines(
  { action, summary }: Pick<ApprovalRequest, "action" | "summary">,
  cwd: string,
  width: number,
): string[] {
  switch (action.type) {
    case "command":
      return [
        ...scriptLines(`  ${dim("$")} `, action.command, width),
        ...(action.cwd === cwd ? [] : hang("    ", dim(`in ${shortPath(action.cwd)}`), width)),
      ];
    case "patch": {
      const named = action.changes.flatMap(({ path, kind }) => [
        path,
        kind.type === "update" && kind.move_path,
      ]);
      const linked = action.paths.filter((path) => !named.includes(path));
      return [
        ...linked.flatMap((path) =>
          hang("  ", bold(`Through a link, this changes ${shortPath(path)}`), width),
        ),
        ...fileList(action.changes, cwd, width),
        ...action.changes.flatMap((change) =>
          changeLines(change, "inProgress", { width, cwd, isFull: true }),
        ),
      ];
    }
    case "tool":
      return [
        ...hang("  ", cyan(safeLine([action.server, action.tool].filter(Boolean).join("."))), width),
        ...hang("  ", safe(JSON.stringify(action.arguments, null, 2) ?? ""), width),
      ];
    default:
      return hang("  ", safe(summary), width);
  }
}

/** So that a long first file hides no other. */
function fileList(changes: readonly FileUpdate[], cwd: string, width: number): string[] {
  if (changes.length < 2) return [];
  const names = changes.map(({ path, kind }) => {
    const target = kind.type === "update" && kind.move_path;
    return shortPath(path, cwd) + (target ? ` → ${shortPath(target, cwd)}` : "");
  });
  return [...hang("  ", bold(`${changes.length} files: ${names.join(", ")}`), width), ""];
}

function optionsOf({ choices, action }: ApprovalRequest): Option<Picked>[] {
  return choices.flatMap((answer, index): Option<Picked>[] => {
    if (answer.type === "abort") return [];
    const label = labelOf(answer, action);
    if (answer.type !== "decline") return [{ label, value: answer, action: keyActionOf(choices, index) }];
    const limits: Option<Picked> = {
      label: "Yes, but only a part, or under review",
      value: "limits",
      key: "r",
    };
    return [
      ...(action.type === "permissions" ? [limits] : []),
      { label, value: answer, action: "approval.deny" },
      { label: "No, and say what to do instead", value: "note", action: "approval.deny_with_note" },
    ];
  });
}

/** Where several answers are of a kind, its key goes to the first, which grants the least. */
function keyActionOf(choices: readonly ApprovalAnswer[], index: number): KeyAction | undefined {
  if (index === 0) return "approval.approve";
  if (index === choices.findIndex((answer) => answer.type === "accept" && answer.scope === "thread"))
    return "approval.approve_for_session";
  const type = choices[index]?.type;
  if (type === "alwaysBlockHost") return "approval.block_host";
  return type === "alwaysAllowPrefix" || type === "alwaysAllowHost"
    ? "approval.approve_for_prefix"
    : undefined;
}

function labelOf(answer: ApprovalAnswer, action: Action): string {
  switch (answer.type) {
    case "accept": {
      const lasting = action.type === "patch" ? "and to later changes of these files" : "for this thread";
      const scope = { once: "once", turn: "for this turn", thread: lasting }[answer.scope];
      return `Yes, ${scope}${reachWords(answer.reach)}`;
    }
    case "alwaysAllowPrefix":
      return `Yes, and always run ${bold(safeLine(shellJoin(answer.prefix)))} … unasked, outside the sandbox`;
    case "alwaysAllowHost":
      return "Yes, and always allow this host";
    case "alwaysBlockHost":
      return "No, and always block this host";
    default:
      return "No, go on without it";
  }
}

function reachWords(reach: Reach | undefined): string {
  if (reach?.type === "widened") return `, with ${permissionWords(reach.permissions)}`;
  return reach ? `, ${reach.type === "sandboxed" ? "in" : "outside"} the sandbox` : "";
}

function permissionWords({ write, read, network, unixSockets }: Permissions): string {
  const paths = (list: readonly string[]): string => list.map((path) => shortPath(path)).join(", ");
  const parts = [
    write.length > 0 && `write access to ${paths(write)}`,
    read.length > 0 && `read access to ${paths(read)}`,
    network && "the network",
    unixSockets && "unix sockets of its own",
  ];
  return parts.filter(Boolean).join(" and ");
}
