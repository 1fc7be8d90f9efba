// Script steps that answer in the Anthropic Messages format.
import { frames } from "./support.ts";

export const ANTHROPIC = {
  slug: "claude-test",
  contextWindow: 128_000,
  provider: { id: "anthropic", wireApi: "anthropic" },
};

export const text = (words) => ({ type: "text", text: words });
export const thinking = (words, signature) => ({ type: "thinking", thinking: words, signature });
export const toolUse = (id, input = { cmd: "ls" }) => ({ type: "tool_use", id, name: "exec_command", input });

function streamed(block) {
  const { type } = block;
  if (type === "text") return [text(""), { type: "text_delta", text: block.text }];
  if (type === "thinking") {
    const deltas = [...block.thinking].map((letter) => ({ type: "thinking_delta", thinking: letter }));
    return [thinking("", ""), ...deltas, { type: "signature_delta", signature: block.signature }];
  }
  if (type !== "tool_use") return [block];
  const json = typeof block.input === "string" ? block.input : JSON.stringify(block.input);
  const deltas = [json.slice(0, 3), json.slice(3)].map((partial_json) => ({
    type: "input_json_delta",
    partial_json,
  }));
  return [{ ...block, input: {} }, ...deltas];
}

export function messageEvents(blocks, stop_reason = "end_turn", usage = { input_tokens: 100 }) {
  return [
    { type: "message_start", message: { usage: { ...usage, output_tokens: 1 } } },
    ...blocks
      .map(streamed)
      .flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        { type: "ping" },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ];
}

export const message = (...args) => frames(...messageEvents(...args));
