// The requests by which a front end learns and changes the user's setup.
import type { ConfigRequest, ModelListing } from "./requests.ts";

export interface Setup {
  /** A real path. */
  readonly cwd: string;
  readonly projectRoot: string;
  readonly isGitRepository: boolean;
  readonly branch: string | null;
  readonly trust: "trusted" | "untrusted" | null;
  readonly tiroHome: string;
  readonly provider: string;
  /** Null stands for the provider's default. */
  readonly model: string | null;
  /** The one that requests ask for, if any. */
  readonly serviceTier: string | null;
  /** What the user must do before a model can answer; null if nothing is known to be missing. */
  readonly missing: string | null;
  /** The built-in providers and the configured ones. */
  readonly providers: readonly {
    readonly id: string;
    readonly isLocal: boolean;
    /** Whether it has a key, or needs none. */
    readonly isReady: boolean;
  }[];
  /** The merged config.toml, with every secret left out. */
  readonly settings: Readonly<Record<string, unknown>>;
  readonly warnings: readonly string[];
}

export interface SettingEdit {
  readonly path: readonly string[];
  /** Null removes the key. */
  readonly value: unknown;
}

/** Null stands for what is not set, or has no limit. */
export interface SettingInfo {
  readonly key: string;
  /** Where a new value goes. */
  readonly path: readonly string[];
  readonly summary: string;
  readonly type: "choice" | "string" | "integer" | "number" | "list";
  readonly choices: readonly (string | boolean)[];
  readonly least: number | null;
  readonly most: number | null;
  /** A feature's is whether it is on. */
  readonly value: unknown;
  readonly fallback: unknown;
  /** The file and line, or the flag, that sets it. */
  readonly source: string | null;
}

export interface FileMatch {
  readonly root: string;
  /** Relative to the root. */
  readonly path: string;
  readonly score: number;
  /** The positions in `path` that matched. */
  readonly indices: readonly number[];
}

interface InFolder {
  readonly config: ConfigRequest;
}

export interface SetupRequests {
  readSetup: { params: InFolder; result: Setup };
  trustProject: { params: InFolder; result: null };
  /** Edits config.toml in Tiro's home, keeping its comments. Refuses edits that would make it invalid. */
  writeSettings: { params: { readonly edits: readonly SettingEdit[] }; result: { readonly path: string } };
  saveKey: { params: { readonly provider: string; readonly key: string }; result: null };
  /** Returns whether Tiro had saved one. */
  removeKey: { params: { readonly provider: string }; result: boolean };
  /** Those that have one plain value, with no secret. */
  listSettings: { params: InFolder; result: SettingInfo[] };
  /** Checks out the current commit under Tiro's home. `cwd` is the folder there that matches the config's. */
  createWorktree: { params: InFolder; result: { readonly cwd: string } };
  /** The models of `config.provider`, or else of the config's own. */
  listModels: { params: InFolder; result: ModelListing };
  /** The best matches first, with no ignored file and nothing in `.git`. An empty query matches all. */
  searchFiles: {
    params: { readonly roots: readonly string[]; readonly query: string; readonly limit?: number };
    result: FileMatch[];
  };
}
