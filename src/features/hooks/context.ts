// How much of a hook's context the model is shown.
import type { FeatureContext } from "../../engine/feature.ts";
import type { ModelInfo } from "../../model/model.ts";
import { excerptOf } from "../../tools/shell/command-output.ts";
import type { Hook } from "./hook.ts";

/** A text that is cut names the file that has all of it. */
export async function fittedContext(
  text: string,
  hook: Hook,
  { model, saved }: FeatureContext,
): Promise<string> {
  return (await excerptOf(text, limitOf(hook, model), saved)).text;
}

/** Whatever a hook asks for, it must leave room in the window for the work. */
function limitOf({ contextLimit }: Hook, { toolOutputTokenLimit, contextWindow }: ModelInfo): number {
  if (contextLimit === undefined) return toolOutputTokenLimit;
  return Math.min(contextLimit, Math.floor(contextWindow / 4));
}
