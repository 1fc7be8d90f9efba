import type { Config, ProcessEnv } from "../config/config.ts";
import type { History } from "../context/history.ts";
import type { Environment } from "../environment/environment.ts";
import type { Model } from "../model/model.ts";
import type { Gate } from "../permissions/gate.ts";
import type { Sessions } from "../tools/shell/sessions.ts";
import type { Tool } from "../tools/tool.ts";
import type { Approvals } from "./approvals.ts";
import type { Contribution } from "./feature.ts";

/** What the turns of one thread work with. */
export interface ThreadParts {
  readonly threadId: string;
  readonly config: Config;
  readonly env: ProcessEnv;
  readonly instructions: string;
  readonly history: History;
  readonly model: Model;
  readonly environment: Environment;
  readonly gate: Gate;
  readonly tools: readonly Tool[];
  /** Those of them that the model is told of. */
  readonly declaredTools: readonly Tool[];
  readonly sessions: Sessions;
  /** Undefined when nobody attends the thread. */
  readonly approvals: Approvals | undefined;
  readonly features: readonly Contribution[];
}
