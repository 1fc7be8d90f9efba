import type { ProcessRequest } from "../environment/environment.ts";
import type { Action, Permissions } from "../protocol/approvals.ts";
import type { Grounds } from "../protocol/decisions.ts";
import type { Typed } from "./shell/typed-input.ts";

type ActionOf<Type> = Extract<Action, { type: Type }>;

export interface CommandEffect extends ActionOf<"command"> {
  readonly shell: string;
  readonly script: string;
  readonly tty: boolean;
  /** What the model asks for beyond the sandbox: to leave it, or these permissions in it. */
  readonly escalation: "unsandboxed" | Permissions | undefined;
  readonly justification: string | undefined;
  /** The rule that the model suggests saving. */
  readonly suggestedPrefix: readonly string[] | undefined;
}

export type PatchEffect = ActionOf<"patch">;

export interface PermissionsEffect extends ActionOf<"permissions"> {
  readonly justification: string | undefined;
}

export interface ToolEffect extends ActionOf<"tool"> {
  /** Why it needs approval, if it does. */
  readonly asks: Grounds | undefined;
}

export interface StdinEffect extends ActionOf<"stdin">, Omit<Typed, "left"> {
  readonly startedWith: Permit;
}

/** What a tool call will do, stated before it runs. */
export type Effect = CommandEffect | PatchEffect | PermissionsEffect | ToolEffect | StdinEffect;

export interface Grant {
  readonly permissions: Permissions;
  readonly scope: "turn" | "thread";
  readonly isStrict?: boolean;
}

/** Leave to act, under this confinement; or under none if it is undefined. */
export interface Permit extends Pick<ProcessRequest, "confinement" | "proxy" | "distrustsWorkspace"> {
  /** Whether that is more than the thread's own permissions, which last beyond the turn. */
  readonly isElevated: boolean;
  /** What has come of a request for permissions. */
  readonly grant?: Grant;
  /** Looks at a finished command for signs that the sandbox stopped it. Gives what to tell the model. */
  examine?(output: string, exitCode: number): Promise<string | undefined>;
}
