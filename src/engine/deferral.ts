// How one feature tells another that a tool need not be declared to the model.
import type { Tool } from "../tools/tool.ts";

export interface DeferrableTool extends Tool {
  /** Whether it may or must wait for a search to find it. Code mode declares none that still has this. */
  readonly deferral?: "allowed" | "required";
}
