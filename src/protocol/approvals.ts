import type { FileUpdate } from "./items.ts";

/** Access on top of what the sandbox gives. Paths are real paths. */
export interface Permissions {
  readonly write: readonly string[];
  readonly read: readonly string[];
  readonly network: boolean;
  /** Unix sockets of its own making, on systems that otherwise allow none. */
  readonly unixSockets: boolean;
}

export const NO_PERMISSIONS: Permissions = { write: [], read: [], network: false, unixSockets: false };

/** How far a command may reach. */
export type Reach =
  | { readonly type: "sandboxed" }
  | { readonly type: "widened"; readonly permissions: Permissions }
  /** Reads that the user's settings deny stay denied even so. */
  | { readonly type: "unsandboxed" };

export type Action =
  | { readonly type: "command"; readonly command: string; readonly cwd: string }
  | {
      readonly type: "patch";
      readonly changes: readonly FileUpdate[];
      /** The real paths that it writes or removes. */
      readonly paths: readonly string[];
    }
  /** Typing into a command that runs with more than the thread's own permissions. */
  | { readonly type: "stdin"; readonly command: string; readonly chars: string }
  | { readonly type: "host"; readonly host: string; readonly port: number; readonly protocol: string }
  | { readonly type: "permissions"; readonly permissions: Permissions }
  /** A call whose effects Tiro cannot see. `server` names the MCP server, if the tool is one's. */
  | {
      readonly type: "tool";
      readonly server: string | null;
      readonly tool: string;
      readonly arguments: unknown;
    };

export type ApprovalAnswer =
  | {
      readonly type: "accept";
      readonly scope: "once" | "turn" | "thread";
      /** For a command. */
      readonly reach?: Reach;
      /** For a request for permissions: only what this has in common with the request is granted. */
      readonly only?: Permissions;
      /** For a request for permissions: the grant ends with the turn, and until then all is reviewed. */
      readonly isStrict?: true;
    }
  /** Accepts, and saves a rule by which commands that start so run unasked and outside the sandbox. */
  | { readonly type: "alwaysAllowPrefix"; readonly prefix: readonly string[]; readonly reach: Reach }
  | { readonly type: "alwaysAllowHost" }
  | { readonly type: "alwaysBlockHost" }
  /** The turn goes on, and the model gets the note. */
  | { readonly type: "decline"; readonly note?: string }
  /** Declines and interrupts the turn. */
  | { readonly type: "abort" };

export interface ApprovalRequest {
  readonly id: string;
  readonly itemId: string;
  readonly action: Action;
  /** The action in words that are safe to show: nothing in them can move the cursor, hide or reorder text. */
  readonly summary: string;
  /** Why Tiro asks, as one line that is safe to show. */
  readonly reason: string;
  /** The answers that it takes, the narrowest grant first. A `decline` may add its note, and a grant its limits. */
  readonly choices: readonly ApprovalAnswer[];
}
