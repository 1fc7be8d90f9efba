import type { Action } from "../protocol/approvals.ts";
import type { Confinement } from "../sandbox/confinement.ts";

/** What a tool call will do, stated before it runs. */
export type Effect =
  | (Extract<Action, { type: "command" }> & {
      /** Set when the model asks to run it outside the sandbox. */
      readonly escalation: { readonly justification: string | undefined } | undefined;
    })
  | (Extract<Action, { type: "patch" }> & {
      /** The real paths that it writes or removes. */
      readonly paths: readonly string[];
    });

/** Leave to run, under this confinement; or under none if it is undefined. */
export interface Permit {
  readonly confinement: Confinement | undefined;
}
