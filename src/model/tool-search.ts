// The result of a `toolSearch` tool, and what a history's searches have found.
import * as v from "valibot";
import { type ContentPart, type HistoryEntry, isCallOutput, toolsIn } from "../protocol/history.ts";
import type { FunctionSpec } from "./model.ts";
import { deferredDeclarations } from "./responses/tools.ts";

const Named = v.object({ name: v.string() });
const Namespace = v.object({ type: v.literal("namespace"), name: v.string(), tools: v.array(Named) });

/** A model with native search gets the tools' declarations. Any other gets `text`, which must not be empty. */
export function toolSearchOutput(text: string, found: readonly FunctionSpec[]): ContentPart[] {
  return [{ type: "input_text", text, tools: deferredDeclarations(found).map((tool) => ({ ...tool })) }];
}

/** Oldest first, with repeats. A model with no native search can call one only if it is declared. */
export function foundTools(history: readonly HistoryEntry[]): { name: string; namespace?: string }[] {
  return history
    .filter(isCallOutput)
    .flatMap(toolsIn)
    .flatMap((tool) => {
      if (v.is(Namespace, tool)) return tool.tools.map(({ name }) => ({ name, namespace: tool.name }));
      return v.is(Named, tool) ? [{ name: tool.name }] : [];
    });
}
