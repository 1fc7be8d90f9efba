import type { FileEdit, Files } from "../../environment/environment.ts";
import type { FileChangeItem, FileUpdate } from "../../protocol/items.ts";
import type { GatedPlan, ToolResult } from "../tool.ts";

interface PreparedEdits {
  readonly callId: string;
  readonly edits: readonly FileEdit[];
  readonly changes: readonly FileUpdate[];
}

/** The one way by which a tool changes files: shown as a file change, and judged as a patch. */
export function planEdits(
  { callId, edits, changes }: PreparedEdits,
  files: Files,
  resultAfter: (seconds: number) => ToolResult,
): GatedPlan {
  const item: FileChangeItem = { type: "fileChange", id: callId, status: "inProgress", changes };
  return {
    effect: { type: "patch", changes, paths: edits.map((edit) => edit.path) },
    itemId: item.id,
    item,
    refusal: (reason) => `patch rejected: ${reason}`,
    async run({ confinement }) {
      const startedAt = Date.now();
      await files.commit(edits, confinement);
      return { ...resultAfter((Date.now() - startedAt) / 1000), item: { ...item, status: "completed" } };
    },
  };
}
