import { planEdits } from "../../tools/patch/plan-edits.ts";
import { describeWrite, type Target, write } from "../../tools/patch/target.ts";
import type { GatedPlan, ToolContext } from "../../tools/tool.ts";
import { openFile, textOfFile } from "./open-file.ts";
import { type Replacement, replaceContent, replaceText } from "./replace-text.ts";

export async function planEdit(
  input: Replacement & { readonly path: string },
  context: ToolContext,
  callId: string,
): Promise<GatedPlan> {
  const file = await openFile(input.path, context);
  const plain = textOfFile(
    file,
    "Do not guess at paths: list the files with `rg --files`, and read the right one. A new file takes write_file.",
  );
  const { bytes, places } = replaceText(plain, input, input.path);
  return planChange({ callId, file, bytes, output: `Edited ${input.path} at ${places}.` }, context);
}

export async function planWrite(
  input: { readonly path: string; readonly content: string },
  context: ToolContext,
  callId: string,
): Promise<GatedPlan> {
  const file = await openFile(input.path, context);
  const bytes = replaceContent(file.content?.bytes, input.content);
  const verb = file.content ? "Replaced the content of" : "Created";
  const isSame = file.content?.bytes.equals(bytes);
  const output = isSame
    ? `${input.path} already had this content. Nothing changed.`
    : `${verb} ${input.path}.`;
  return planChange({ callId, file, bytes, output }, context);
}

interface Change {
  readonly callId: string;
  readonly file: Target;
  readonly bytes: Buffer;
  readonly output: string;
}

function planChange({ callId, file, bytes, output }: Change, { environment }: ToolContext): GatedPlan {
  const prepared = { callId, edits: [write(file, bytes)], changes: [describeWrite(file, bytes)] };
  return planEdits(prepared, environment.files, () => ({ output }));
}
