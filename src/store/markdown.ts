// A stored thread as a Markdown document. Messages are Markdown already; all else is kept as text.
import { agentCallTitle } from "../protocol/extensions/agent-text.ts";
import type { FileUpdate, Item, UserInput } from "../protocol/items.ts";
import type { StoredThread, StoredTurn } from "../protocol/stored-threads.ts";

const FENCE_LINE = /^( *)((?:[-*+]|\d+[.)]) +)?(`{3,}(?!`)|~{3,}(?!~))([^`\n]*)$/gm;
/** A fence that is indented this far is only text. */
const CODE_INDENT = 4;

export function toMarkdown({ summary, turns, model }: StoredThread): string {
  const facts = [
    `- Thread: ${code(summary.id)}`,
    `- Folder: ${code(summary.cwd)}`,
    `- Started: ${new Date(summary.createdAt).toISOString()}`,
    ...(model ? [`- Model: ${code(model)}`] : []),
  ];
  const title = summary.name ?? (summary.preview.split("\n")[0] || "Thread");
  const blocks = [`# ${plain(title)}`, facts.join("\n"), ...turns.flatMap(turnBlocks)];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function turnBlocks({ items, status, error }: StoredTurn): string[] {
  const blocks: string[] = [];
  let speaker: string | undefined;
  for (const item of items) {
    const heading =
      item.type === "userMessage" || ("source" in item && item.source) ? "## User" : "## Assistant";
    if (heading !== speaker) blocks.push(heading);
    speaker = heading;
    blocks.push(...itemBlocks(item));
  }
  if (status === "interrupted") blocks.push("*The turn was interrupted.*");
  if (error) blocks.push(`*The turn failed:* ${plain(error.message)}`);
  return blocks;
}

function itemBlocks(item: Item): string[] {
  switch (item.type) {
    case "userMessage":
      return item.content.map(inputBlock);
    case "agentMessage":
    case "plan":
      return [withFenceClosed(item.text)];
    // The request and the findings are messages too.
    case "enteredReviewMode":
    case "exitedReviewMode":
      return [];
    case "reasoning":
      return item.summary.map((text) => text.replace(/^/gm, "> "));
    case "commandExecution": {
      const outcome = item.exitCode ? `*Exit code ${item.exitCode}.*` : outcomeOf(item.status);
      return [fenced(`$ ${item.command}\n${item.aggregatedOutput ?? ""}`, "console"), outcome];
    }
    case "fileChange":
      return [...item.changes.flatMap(changeBlocks), outcomeOf(item.status)];
    case "dynamicToolCall":
    case "mcpToolCall": {
      const name = "server" in item ? `${item.server}.${item.tool}` : item.tool;
      const given = fenced(JSON.stringify(item.arguments ?? null, null, 2), "json");
      return [`Called ${code(name)}:`, given, outcomeOf(item.status)];
    }
    case "functionCallOutput":
      return [`Got the output of ${code(item.name)}.`];
    case "fileRead":
    case "imageView":
      return [`Read ${code(item.path)}.`];
    case "webSearch":
      return [`Searched the web for ${code(item.query)}.`];
    case "imageGeneration":
      return [`Asked for an image: ${plain(item.prompt)}`, outcomeOf(item.status)];
    case "collabAgentToolCall":
      return [
        plain(agentCallTitle(item)),
        ...(item.prompt ? [fenced(item.prompt, "text")] : []),
        outcomeOf(item.status),
      ];
    case "contextCompaction":
      return [item.status === "failed" ? "" : "*The context was compacted.*"];
  }
}

function inputBlock(input: UserInput): string {
  if (input.type === "text") return withFenceClosed(input.text);
  if (input.type === "audio") return "*Attached audio.*";
  return input.type === "image" ? "*Attached an image.*" : `*Attached* ${code(input.path)}`;
}

function changeBlocks({ path, kind, diff }: FileUpdate): string[] {
  if (kind.type === "delete") return [`Delete ${code(path)}.`];
  if (kind.type !== "update") return [`Add ${code(path)}:`, fenced(diff, "")];
  const move = kind.move_path ? `, and move it to ${code(kind.move_path)}` : "";
  return [`Edit ${code(path)}${move}:`, fenced(diff, "diff")];
}

function outcomeOf(status: string): string {
  return { failed: "*It failed.*", declined: "*It was declined.*" }[status] ?? "";
}

/** A message that breaks off inside a code block must not swallow the rest of the document. */
function withFenceClosed(text: string): string {
  let open: { readonly indent: number; readonly fence: string } | undefined;
  for (const [, spaces = "", bullet = "", fence = "", rest = ""] of text.matchAll(FENCE_LINE)) {
    if (spaces.length >= (open?.indent ?? 0) + CODE_INDENT) continue;
    if (!open) open = { indent: spaces.length + bullet.length, fence };
    else if (fence.startsWith(open.fence) && (bullet + rest).trim() === "") open = undefined;
  }
  return open ? `${text.trimEnd()}\n${" ".repeat(open.indent)}${open.fence}` : text.trimEnd();
}

function fenced(text: string, language: string): string {
  const fence = backticksBeyond(text, 3);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

function code(text: string): string {
  const ticks = backticksBeyond(text, 1);
  const pad = ticks.length > 1 ? " " : "";
  return ticks + pad + text.replace(/[\r\n]+/g, " ") + pad + ticks;
}

function backticksBeyond(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((needed, run) => Math.max(needed, run.length + 1), least));
}

function plain(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>#&]/g, "\\$&");
}
