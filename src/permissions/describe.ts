// Actions in words, for approvals and decisions.
import { printableLine } from "../base/printable.ts";
import { shellJoin } from "../base/text.ts";
import type { Action, ApprovalAnswer, Permissions } from "../protocol/approvals.ts";
import type { FileUpdate } from "../protocol/items.ts";
import type { Effect, PatchEffect } from "./effect.ts";

export function describePermissions({ write, read, network, unixSockets }: Permissions): string {
  const parts = [
    write.length > 0 && `write access to ${write.join(", ")}`,
    read.length > 0 && `read access to ${read.join(", ")}`,
    network && "the network",
    unixSockets && "unix sockets of its own",
  ];
  return parts.filter(Boolean).join(" and ") || "nothing more";
}

/** What the approver is shown. Only a command's own line breaks stay, and its later lines are marked as its own. */
export function summaryOf(action: Action): string {
  switch (action.type) {
    case "command":
      return `Run in ${printableLine(action.cwd)}:\n$ ${action.command.replaceAll("\n", "\n> ")}`;
    case "patch":
      return [...action.changes.map(describeChange), ...linkTargets(action)].map(printableLine).join("\n");
    case "stdin":
      return printableLine(`Type ${JSON.stringify(action.chars)} into ${action.command}`);
    case "host":
      return printableLine(`Connect to ${action.host}:${action.port} (${action.protocol})`);
    case "tool":
      return printableLine(
        `${action.server ? `${action.server}.` : ""}${action.tool} ${JSON.stringify(action.arguments)}`,
      );
    case "permissions":
      return printableLine(`Grant ${describePermissions(action.permissions)}`);
  }
}

function linkTargets({ changes, paths }: PatchEffect): string[] {
  const named = changes.flatMap(({ path, kind }) => [path, kind.type === "update" && kind.move_path]);
  return paths.filter((path) => !named.includes(path)).map((path) => `Through a link, this changes ${path}`);
}

function describeChange({ path, kind }: FileUpdate): string {
  if (kind.type === "update") return kind.move_path ? `Move ${path} to ${kind.move_path}` : `Update ${path}`;
  return `${kind.type === "add" ? "Add" : "Delete"} ${path}`;
}

export function actionOf(effect: Effect): Action {
  switch (effect.type) {
    case "command":
      return { type: "command", command: effect.command, cwd: effect.cwd };
    case "permissions":
      return { type: "permissions", permissions: effect.permissions };
    case "tool":
      return { type: "tool", server: effect.server, tool: effect.tool, arguments: effect.arguments };
    case "stdin":
      return { type: "stdin", command: effect.command, chars: effect.chars };
    case "patch":
      return effect;
  }
}

export function subjectOf(effect: Effect): string {
  switch (effect.type) {
    case "command":
      return effect.script;
    case "tool":
      return effect.server ? `${effect.server}.${effect.tool}` : effect.tool;
    case "patch":
      return effect.paths.join(", ");
    case "permissions":
      return describePermissions(effect.permissions);
    case "stdin":
      return `${JSON.stringify(effect.chars)} into ${effect.command}`;
  }
}

/** A decision with its machine in its subject, where that is in question. A server's tool belongs to none. */
export function located<About extends { kind: string; subject: string }>(
  about: About,
  machine: string | undefined,
): About {
  if (machine === undefined || about.kind === "tool") return about;
  return { ...about, subject: `[${machine}] ${about.subject}` };
}

export function describeAnswer(answer: ApprovalAnswer): string {
  switch (answer.type) {
    case "accept": {
      const { scope, reach, only, isStrict } = answer;
      if (isStrict) return `for this turn${limitWords(only)}, with each later action reviewed`;
      const duration = scope === "once" ? "once" : `for this ${scope}${limitWords(only)}`;
      if (reach?.type === "widened") return `${duration}, with ${describePermissions(reach.permissions)}`;
      return reach ? `${duration}, ${reach.type === "sandboxed" ? "in" : "outside"} the sandbox` : duration;
    }
    case "alwaysAllowPrefix":
      return `always and outside the sandbox, for commands that start with \`${shellJoin(answer.prefix)}\``;
    case "alwaysAllowHost":
    case "alwaysBlockHost":
      return "always, for this host";
    case "decline":
      return answer.note ? `the user declined: ${answer.note}` : "the user declined";
    case "abort":
      return "the user declined, and stopped the turn";
  }
}

function limitWords(only: Permissions | undefined): string {
  return only ? `, and no more than ${describePermissions(only)}` : "";
}
