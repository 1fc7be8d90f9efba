// How each item looks.
import { basename } from "node:path";
import { agentCallTitle } from "../../../protocol/extensions/agent-text.ts";
import { withoutDelegation } from "../../../protocol/extensions/voice.ts";
import type {
  DynamicToolCallItem,
  Item,
  ItemStatus,
  McpToolCallItem,
  PlanStep,
  UserInput,
} from "../../../protocol/items.ts";
import { attachedName } from "../composer/input.ts";
import { shortPath, tokens } from "../format.ts";
import { fit, hang, safe, safeLine } from "../layout.ts";
import { bold, cyan, dim, green, italic, red, TINTS, yellow } from "../style.ts";
import { moreLines, note, type View, warning } from "./cell.ts";
import { commandLines, lookOf, outputLines, scriptOf } from "./command.ts";
import { changeLines } from "./diff.ts";
import { answerLines } from "./markdown.ts";
import { reviewLines } from "./review.ts";

const SHOWN_LINES = { prompt: 20, thought: 3, result: 4 };
const MARKS: Record<ItemStatus, string> = {
  inProgress: dim("○"),
  completed: green("✓"),
  failed: red("✗"),
  declined: yellow("✗"),
};

export function itemLines(item: Item, view: View): string[] {
  switch (item.type) {
    case "userMessage":
      return promptLines(item.content, view);
    case "agentMessage":
      return answerLines(item.text, view);
    case "enteredReviewMode":
    case "exitedReviewMode":
      return reviewLines(item, view);
    case "reasoning":
      return thoughtLines([...item.summary, ...item.content].join("\n\n"), view);
    case "commandExecution":
      return commandLines(item, view);
    case "fileChange":
      return item.changes.flatMap((change) => changeLines(change, item.status, view));
    case "mcpToolCall":
    case "dynamicToolCall":
      return callLines(item, view);

    case "plan":
      return [`${cyan("◆")} ${bold("Proposed plan")}`, "", ...answerLines(item.text, view)];
    case "fileRead":
    case "imageView":
    case "webSearch":
      return lookLines([item], view);
    case "imageGeneration": {
      const saved = item.savedPath ? ` → ${shortPath(item.savedPath, view.cwd)}` : "";
      return hang(`${MARKS[item.status]} `, `Image ${dim(safeLine(item.prompt))}${saved}`, view.width);
    }
    case "collabAgentToolCall": {
      const title = hang(`${MARKS[item.status]} `, safeLine(agentCallTitle(item)), view.width);
      return title.concat(outputLines(item.prompt ?? "", SHOWN_LINES.result, view));
    }
    case "contextCompaction": {
      if (item.status === "failed") return warning("The conversation could not be compacted.")(view);
      const size = item.context ? ` to ${tokens(item.context.used)} tokens` : "";
      return note(item.status ? `Compacted the conversation${size}` : "Compacting the conversation")(view);
    }
    default:
      return unknownLines(item, view);
  }
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** What the user typed, without the files that went with it. */
export function typedText(content: readonly UserInput[]): string {
  return content
    .flatMap((part) =>
      part.type === "text" && !attachedName(part.text) ? [withoutDelegation(part.text)] : [],
    )
    .join("\n");
}

export function promptLines(content: readonly UserInput[], { width, isFull }: View): string[] {
  const attached = content.flatMap((part) => {
    if (part.type === "text") return attachedName(part.text) ?? [];
    if (part.type === "localImage" || part.type === "localAudio") return basename(part.path);
    return part.type === "image" || part.type === "audio" ? part.type : part.name;
  });
  const all = safe(typedText(content)).split("\n");
  const isCut = !isFull && all.length > SHOWN_LINES.prompt + 1;
  const text = isCut
    ? [...all.slice(0, SHOWN_LINES.prompt), moreLines(all.length - SHOWN_LINES.prompt)]
    : all;
  const lines = hang(bold(cyan("› ")), text.join("\n"), width);
  if (attached.length > 0) lines.push(...hang("  ", dim(`+ ${safeLine(attached.join(", "))}`), width));
  return lines.map((line) => TINTS.user + line);
}

function thoughtLines(text: string, { width, isFull }: View): string[] {
  const words = safe(text).replaceAll("**", "").trim();
  if (words === "") return [];
  const lines = hang("  ", isFull ? words : words.replace(/\n+/g, " · "), width - 2);
  const shown = isFull ? lines : lines.slice(0, SHOWN_LINES.thought);
  if (shown.length < lines.length) shown.push(`${shown.pop()} …`);
  return shown.map((line) => dim(italic(line)));
}

function callLines(item: McpToolCallItem | DynamicToolCallItem, view: View): string[] {
  const isMcp = item.type === "mcpToolCall";
  const name = safeLine([isMcp ? item.server : item.namespace, item.tool].filter(Boolean).join("."));
  const refused = item.status === "declined" ? ` ${yellow("refused")}` : "";
  const title = `${cyan(name)}${refused} ${dim(safeLine(JSON.stringify(item.arguments) ?? ""))}`;
  const blocks = (isMcp ? item.result?.content : item.contentItems) ?? [];
  const result = (isMcp ? item.error?.message : undefined) ?? blocks.map(blockText).join("\n");
  const heading = hang(
    `${MARKS[item.status]} `,
    view.isFull ? title : fit(title, view.width - 2),
    view.width,
  );
  return heading.concat(outputLines(result, SHOWN_LINES.result, view));
}

function blockText(block: unknown): string {
  const { text, type }: { text?: unknown; type?: unknown } = Object(block);
  return typeof text === "string" ? text : `[${String(type)}]`;
}

/** An item of a newer engine: its type in words, and its fields. */
function unknownLines(item: object, view: View): string[] {
  const { type, id: _id, text, ...fields }: Record<string, unknown> = { ...item };
  const title = String(type).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const details = Object.entries(fields).flatMap(([name, value]) =>
    value === null ? [] : [`${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`],
  );
  const body = typeof text === "string" ? answerLines(text, view) : [];
  return [...note(title)(view), ...outputLines(details.join("\n"), SHOWN_LINES.result, view), ...body];
}

/** A verb and its object, for an item that only looks at something. */
export function lookAt(item: Item, cwd: string): readonly [string, string] | undefined {
  if (item.type === "fileRead" || item.type === "imageView") return ["Read", shortPath(item.path, cwd)];
  if (item.type === "webSearch") return ["Web", safeLine(item.query)];
  const verb = item.type === "commandExecution" && lookOf(item);
  if (!verb) return undefined;
  const script = scriptOf(item.command);
  const file = verb === "Read" && /^(?:cat|sed -n \S+|nl -ba) ([\w./-]+)$/.exec(script)?.[1];
  return [verb, safeLine(file || script)];
}

/** A run of reads and searches, as one entry. */
export function lookLines(items: readonly Item[], { width, cwd }: View): string[] {
  const runs: { verb: string; objects: Set<string> }[] = [];
  for (const item of items) {
    const [verb = "", object = ""] = lookAt(item, cwd) ?? [];
    const last = runs.at(-1);
    if (verb === "Read" && last?.verb === verb) last.objects.add(object);
    else runs.push({ verb, objects: new Set([object]) });
  }
  const verbWidth = Math.max(...runs.map(({ verb }) => verb.length));
  return runs.flatMap(({ verb, objects }, index) =>
    hang(dim(`${index === 0 ? "·" : " "} ${verb.padEnd(verbWidth)} `), [...objects].join(dim(", ")), width),
  );
}

export function planLines(plan: readonly PlanStep[], width: number): string[] {
  return plan.flatMap(({ step, status }) => {
    const text = safeLine(step);
    if (status === "completed") return hang(`  ${green("✓")} `, dim(text), width);
    return status === "inProgress"
      ? hang(`  ${cyan("●")} `, bold(text), width)
      : hang(`  ${dim("○")} `, text, width);
  });
}
