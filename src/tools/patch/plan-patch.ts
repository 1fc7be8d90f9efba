import { describeError } from "../../base/errors.ts";
import type { FileChangeItem } from "../../protocol/items.ts";
import { type GatedPlan, type ToolContext, ToolError } from "../tool.ts";
import { preparePatch } from "./prepare-patch.ts";

export interface PatchCall {
  readonly callId: string;
  readonly text: string;
  /** What its paths are relative to. */
  readonly cwd: string;
  /** The lines above the summary, which depend on the tool that was called. */
  header(seconds: number): string;
}

export async function planPatch(call: PatchCall, context: ToolContext): Promise<GatedPlan> {
  const { files } = context.environment;
  const place = { cwd: call.cwd, files, confinement: context.confinement };
  const { edits, changes, summary } = await preparePatch(call.text, place).catch((error: unknown) => {
    throw new ToolError(`apply_patch verification failed: ${describeError(error)}`);
  });

  const item: FileChangeItem = { type: "fileChange", id: call.callId, status: "inProgress", changes };
  return {
    effect: { type: "patch", changes, paths: edits.map((edit) => edit.path) },
    itemId: item.id,
    item,
    refusal: (reason) => `patch rejected: ${reason}`,
    async run({ confinement }) {
      const startedAt = Date.now();
      await files.commit(edits, confinement);
      const output = call.header((Date.now() - startedAt) / 1000) + summary;
      return { output, fingerprint: summary, item: { ...item, status: "completed" } };
    },
  };
}
