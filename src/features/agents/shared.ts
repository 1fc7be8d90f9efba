import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Role } from "./roles.ts";
import type { AgentSettings, Face } from "./settings.ts";

/** What the root settles for its whole tree. */
export interface Shared {
  readonly settings: AgentSettings;
  readonly face: Face | undefined;
  /** Into the root's rollout, under its running turn if there is one. */
  readonly report: FeatureContext["report"];
  roles(): readonly Role[];
}

/** The thread that calls a tool. Its tools are bound to it, so no agent can act in another's name. */
export interface Caller {
  readonly context: FeatureContext;
  readonly path: string;
  readonly shared: Shared;
  readonly turn: FeatureTurn | undefined;
  readonly hasMail: boolean;
}

/** Records a refusal, and gives the error that tells the model of it. */
export function refusal({ report }: Shared, subject: string, reason: string): ToolError {
  report.decide({ kind: "agent", by: "code", outcome: "refused", subject, reason });
  return new ToolError(reason);
}
