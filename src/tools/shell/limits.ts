import * as v from "valibot";
import { estimateTokens } from "../../base/text.ts";
import { optional } from "../function-tool.ts";
import type { ToolContext } from "../tool.ts";
import { KEPT_BYTES } from "./head-tail-buffer.ts";

const DEFAULT_OUTPUT_TOKENS = 10_000;

export const MIN_WAIT_MS = 250;
export const DEFAULT_WAIT_MS = 10_000;
export const MAX_WAIT_MS = 30_000;
export const MAX_TIMEOUT_MS = 24 * 60 * 60 * 1000;

export const maxOutputTokens = optional(
  v.number(),
  `Longer output is cut in the middle. Default ${DEFAULT_OUTPUT_TOKENS}.`,
);

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(value, max));
}

/** On Windows a shell can take seconds just to start. */
export function firstWaitMs(requested: number | undefined, platform: string): number {
  return clamp(
    requested ?? DEFAULT_WAIT_MS,
    platform === "win32" ? DEFAULT_WAIT_MS : MIN_WAIT_MS,
    MAX_WAIT_MS,
  );
}

export function timeoutMs(requested: number | undefined): number {
  return clamp(requested ?? DEFAULT_WAIT_MS, 1, MAX_TIMEOUT_MS);
}

export function outputTokenLimit(requested: number | undefined, { model, isNested }: ToolContext): number {
  // A cell gets all that is kept, since it is what the cell prints that is cut for the model.
  if (isNested) return Math.max(Math.floor(requested ?? estimateTokens(KEPT_BYTES)), 0);
  return clamp(Math.floor(requested ?? DEFAULT_OUTPUT_TOKENS), 0, model.toolOutputTokenLimit);
}
