// The parameters of what a front end asks of the engine, outside any thread.

export type ThreadQuery =
  | { readonly type: "named"; readonly idOrName: string }
  /** With no `cwd`, the latest thread of any folder. */
  | { readonly type: "latest"; readonly cwd: string | undefined };

export interface ThreadRequest {
  readonly start:
    | { readonly type: "new" }
    | { readonly type: "resume" | "fork"; readonly query: ThreadQuery };
  /** Nothing of this run is stored. */
  readonly ephemeral: boolean;
  /** The front end, such as `exec`. */
  readonly source: string;
  /** A label of the caller's own for where the thread came from. */
  readonly threadSource: string | undefined;
}
