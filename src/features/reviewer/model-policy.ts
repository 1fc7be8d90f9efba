// What the catalog says of reviewing the actions of the thread's model.
import { type CatalogEntry, findEntry } from "../../model/catalog/catalog.ts";
import type { ModelInfo } from "../../model/model.ts";
import type { Action } from "../../protocol/approvals.ts";

/** `adaptive` lets a low risk score stand in for a review, and `disabled` leaves the action to the user. */
export type ReviewMode = "adaptive" | "synchronous" | "disabled";

const SCOPES: Readonly<Record<Action["type"], string>> = {
  command: "shell",
  stdin: "shell",
  patch: "file_changes",
  host: "network",
  permissions: "permissions",
  tool: "mcp",
};

export function modelPolicy({ catalog = [], slug }: ModelInfo): NonNullable<CatalogEntry["review"]> {
  return findEntry(catalog, slug)?.review ?? {};
}

/** A table of modes is complete, so what it leaves out is off. A mode that Tiro does not know gets a full review. */
export function reviewMode(model: ModelInfo, action: Action): ReviewMode {
  const { modes } = modelPolicy(model);
  if (!modes) return "adaptive";
  const mode = modes[SCOPES[action.type]] ?? "disabled";
  return mode === "adaptive" || mode === "disabled" ? mode : "synchronous";
}
