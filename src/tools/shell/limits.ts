import * as v from "valibot";
import type { ModelInfo } from "../../model/model.ts";
import { optional } from "../function-tool.ts";

const DEFAULT_OUTPUT_TOKENS = 10_000;

export const MIN_WAIT_MS = 250;
export const MAX_WAIT_MS = 30_000;

export const maxOutputTokens = optional(
  v.number(),
  `Longer output is cut in the middle. Default ${DEFAULT_OUTPUT_TOKENS}.`,
);

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(value, max));
}

export function outputTokenLimit(requested: number | undefined, model: ModelInfo): number {
  return clamp(Math.floor(requested ?? DEFAULT_OUTPUT_TOKENS), 0, model.toolOutputTokenLimit);
}
