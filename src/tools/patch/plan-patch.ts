import { describeError } from "../../base/errors.ts";
import { type GatedPlan, type ToolContext, ToolError } from "../tool.ts";
import { planEdits } from "./plan-edits.ts";
import { preparePatch } from "./prepare-patch.ts";

export interface PatchCall {
  readonly callId: string;
  readonly text: string;
  /** What its paths are relative to. */
  readonly cwd: string;
  /** Lines above the result, where the patch came through another tool. */
  header?(seconds: number): string;
  /** What a code-mode cell gets. */
  readonly value?: unknown;
}

export async function planPatch(call: PatchCall, context: ToolContext): Promise<GatedPlan> {
  const { files } = context.environment;
  const place = { cwd: call.cwd, files, confinement: context.confinement };
  const { edits, changes, summary } = await preparePatch(call.text, place).catch((error: unknown) => {
    throw new ToolError(`apply_patch verification failed: ${describeError(error)}`);
  });

  return planEdits({ callId: call.callId, edits, changes }, files, (seconds) => ({
    output: `${call.header?.(seconds) ?? ""}Exit code: 0\nWall time: ${seconds.toFixed(1)} seconds\nOutput:\n${summary}`,
    value: call.value,
    fingerprint: summary,
  }));
}
