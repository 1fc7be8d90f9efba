import * as v from "valibot";
import grammar from "../../patch/grammar.lark";
import type { CallEntry } from "../../protocol/history.ts";
import { splitEnvironmentLine } from "../environment-id.ts";
import { parametersOf, parseArguments } from "../function-tool.ts";
import type { Tool } from "../tool.ts";
import description from "./apply-patch.md";

const name = "apply_patch";
const FunctionInput = v.object({ input: v.pipe(v.string(), v.description("The whole patch.")) });
const AliasedInput = v.pipe(
  v.object({ patch: v.string() }),
  v.transform(({ patch }) => ({ input: patch })),
);

/** Declared in the form that the model can produce, and accepted in either. */
export const applyPatchTool: Tool = {
  name,

  spec(model) {
    if (model.freeformTools) return { kind: "freeform", name, description, grammar };
    return { kind: "function", name, description, parameters: parametersOf(FunctionInput) };
  },

  parse(call) {
    const { text, environmentId } = splitEnvironmentLine(patchText(call));
    return {
      input: text,
      isExclusive: true,
      environmentId,
      async plan(context) {
        const { planPatch } = await import("./plan-patch.ts");
        return planPatch({ callId: call.call_id, text, cwd: context.cwd, value: {} }, context);
      },
    };
  },
};

function patchText(call: CallEntry): string {
  if (call.type === "custom_tool_call") return call.input;
  const usesAlias = /^\s*\{\s*"patch"/.test(call.arguments);
  return parseArguments(call, usesAlias ? AliasedInput : FunctionInput).input;
}
