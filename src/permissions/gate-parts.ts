import type { Config } from "../config/config.ts";
import type { Environment } from "../environment/environment.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { GateTurn, Reviewer } from "./approver.ts";
import type { Grants } from "./grants.ts";
import type { ThreadRules } from "./thread-rules.ts";

/** What the parts of one thread's gate share. */
export interface GateParts {
  readonly config: Config;
  readonly environment: Environment;
  /** The id of the environment, unless the thread works on this machine alone. */
  readonly machine: string | undefined;
  readonly rules: ThreadRules;
  readonly grants: Grants;
  readonly reviewer: Reviewer;
  /** Whether the reviewer answers in the user's place. */
  readonly isDelegated: boolean;
  /** Whether a user or a reviewer is there to answer. */
  readonly hasApprover: boolean;
  /** Undefined between turns, when a command can still be running. */
  turn(): GateTurn | undefined;
  /** Records a decision, in the running turn if there is one. */
  decide(ruling: Ruling): void;
}
