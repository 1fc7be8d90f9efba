// A stored thread as the extraction model sees it: what was said and done, without instructions or reasoning.
import type { Redact } from "../../base/redact.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import { type Item, textOfInput } from "../../protocol/items.ts";
import type { StoredThread } from "../../protocol/stored-threads.ts";

const MESSAGE_TOKENS = 2000;
const ACTION_TOKENS = 400;

/** Secrets go before anything is cut, since half of a key would no longer be found. */
export function transcriptOf({ summary, turns }: StoredThread, redact: Redact, tokenLimit: number): string {
  const entries = turns.flatMap(({ items, status }) => [
    ...items.flatMap((item) => {
      const text = describe(item);
      const limit =
        item.type === "userMessage" || item.type === "agentMessage" ? MESSAGE_TOKENS : ACTION_TOKENS;
      return text === undefined ? [] : truncateMiddle(redact(text), limit);
    }),
    `[turn ${status}]`,
  ]);
  return `Working folder: ${redact(summary.cwd)}\n\n${truncateMiddle(entries.join("\n\n"), tokenLimit)}`;
}

function describe(item: Item): string | undefined {
  switch (item.type) {
    case "userMessage":
      return `[user]\n${textOfInput(item.content)}`;
    case "agentMessage":
    case "plan":
      return `[assistant]\n${item.text}`;
    case "commandExecution":
      return `[command, ${item.status}, exit ${item.exitCode}]\n${item.command}\n${item.aggregatedOutput ?? ""}`;
    case "fileChange":
      return `[edit, ${item.status}]\n${item.changes.map(({ path }) => path).join("\n")}`;
    case "mcpToolCall":
    case "dynamicToolCall":
      return `[tool ${item.tool}, ${item.status}]\n${JSON.stringify(item.arguments)}`;
    case "webSearch":
      return `[web search]\n${item.query}`;
    default:
      return undefined;
  }
}
