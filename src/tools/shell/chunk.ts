// What the model is told of one wait for a command.
import { randomHex } from "../../base/ids.ts";
import type { ProcessExit } from "../../environment/environment.ts";
import type { ToolResult } from "../tool.ts";
import type { Excerpt } from "./command-output.ts";

export const CHUNK_TYPE =
  "{ output: string; exit_code?: number; session_id?: number; wall_time_seconds: number }";

interface Chunk {
  readonly sessionId: number;
  readonly excerpt: Excerpt;
  readonly seconds: number;
  /** Undefined while the command runs. */
  readonly exit: ProcessExit | undefined;
  readonly notes: readonly string[];
}

export function chunkResult({ sessionId, excerpt, seconds, exit, notes }: Chunk): ToolResult {
  const { text, originalTokens } = excerpt;
  const value = {
    chunk_id: randomHex(6),
    wall_time_seconds: Number(seconds.toFixed(4)),
    ...(exit ? { exit_code: exit.code } : { session_id: sessionId }),
    original_token_count: originalTokens,
    output: text,
  };
  const lines = [
    `Chunk ID: ${value.chunk_id}`,
    `Wall time: ${seconds.toFixed(4)} seconds`,
    exit ? `Process exited with code ${exit.code}` : `Process running with session ID ${sessionId}`,
    `Original token count: ${originalTokens}`,
    "Output:",
    text,
    ...notes,
  ];
  return {
    output: lines.join("\n"),
    value,
    notes,
    ...(exit?.lost !== undefined && { isError: true }),
    fingerprint: exit ? `${exit.code} ${text.replace(/Full output: .*\n$/, "")}` : null,
  };
}

export function abortedResult({ text }: Excerpt, seconds: number): ToolResult {
  const printed = text && `\nOutput:\n${text}`;
  return { output: `Wall time: ${seconds.toFixed(1)} seconds\naborted by user${printed}`, isError: true };
}
