// The two ways to show a command's output while it runs.
import type { SessionUpdate, ToolCall } from "@agentclientprotocol/sdk/unstable";
import type { CommandItem } from "../../protocol/items.ts";
import { verbatim } from "./tool-calls.ts";

const REFRESH_MS = 150;
const TAIL_CHARACTERS = 8000;

export type Send = (update: SessionUpdate) => void;

export interface CommandOutput {
  /** What the tool call has on top at its start. */
  readonly opening: Partial<ToolCall>;
  append(delta: string): void;
  /** What it has on top at its end. */
  finish(item: CommandItem): Partial<ToolCall>;
}

/** Zed's extension, by which it draws the output in a terminal. */
export function terminalOutput({ id, cwd }: CommandItem, send: Send): CommandOutput {
  const content: ToolCall["content"] = [{ type: "terminal", terminalId: id }];
  let tail = "";
  const append = (data: string): void => {
    tail = (tail + data).slice(-TAIL_CHARACTERS);
    const _meta = { terminal_output: { terminal_id: id, data } };
    send({ sessionUpdate: "tool_call_update", toolCallId: id, _meta });
  };
  return {
    opening: { content, _meta: { terminal_info: { terminal_id: id, cwd } } },
    append,
    finish({ aggregatedOutput, exitCode }) {
      // Only the start of a long output is streamed, and its end tells how the command went.
      if (tail && aggregatedOutput?.endsWith(tail) === false)
        append(`\n…\n${aggregatedOutput.slice(-TAIL_CHARACTERS)}`);
      if (!tail && aggregatedOutput) append(aggregatedOutput);
      return { content, _meta: { terminal_exit: { terminal_id: id, exit_code: exitCode, signal: null } } };
    },
  };
}

/** Each update replaces a tool call's content, so only the end of the output goes, and not too often. */
export function textOutput({ id }: CommandItem, send: Send): CommandOutput {
  let tail = "";
  let timer: NodeJS.Timeout | undefined;
  const refresh = (): void => {
    timer = undefined;
    send({ sessionUpdate: "tool_call_update", toolCallId: id, content: verbatim(tail) });
  };
  return {
    opening: {},
    append(delta) {
      tail = (tail + delta).slice(-TAIL_CHARACTERS);
      timer ??= setTimeout(refresh, REFRESH_MS);
    },
    finish() {
      clearTimeout(timer);
      return {};
    },
  };
}
