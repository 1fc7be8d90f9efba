// The settings that the rest of Tiro reads: every layer merged, validated and given its defaults.
import type { ApprovalPolicy, SandboxPolicy } from "../protocol/policies.ts";

export type ProcessEnv = Readonly<Record<string, string | undefined>>;

export interface Homes {
  /** The only place where Tiro writes. It may not exist yet. */
  readonly tiro: string;
  /** Read as the layer below Tiro's home, and never written. */
  readonly codex: string;
}

export interface Project {
  /** The nearest folder at or above the working folder that has a root marker; else the working folder. */
  readonly root: string;
  readonly isGitRepository: boolean;
  /** Undefined when the user has not said. */
  readonly trust: "trusted" | "untrusted" | undefined;
}

export interface ProviderConfig {
  readonly id: string;
  readonly baseUrl: string;
  readonly wireApi: "responses" | "chat";
  /** The bearer token; or, when one is needed and there is none, the message that tells the user what to set. */
  readonly auth:
    | { readonly type: "none" }
    | { readonly type: "bearer"; readonly token: string }
    | { readonly type: "missing"; readonly message: string };
  /** `http_headers` and `env_http_headers` together. */
  readonly headers: Readonly<Record<string, string>>;
  readonly queryParams: Readonly<Record<string, string>>;
  readonly requestMaxRetries: number;
  readonly streamMaxRetries: number;
  readonly streamIdleTimeoutMs: number;
}

export interface ModelConfig {
  /** Undefined means the catalog's default. */
  readonly slug: string | undefined;
  readonly provider: ProviderConfig;
  readonly reasoningEffort: string | undefined;
  readonly reasoningSummary: "auto" | "concise" | "detailed" | "none" | undefined;
  readonly verbosity: "low" | "medium" | "high" | undefined;
  readonly serviceTier: string | undefined;
  readonly contextWindow: number | undefined;
  readonly toolOutputTokenLimit: number | undefined;
  /** An absolute path: `model_catalog_json`. */
  readonly catalogFile: string | undefined;
}

export interface InstructionsConfig {
  /** Replaces the built-in base prompt: the text of `model_instructions_file`, else `instructions`. */
  readonly base: string | undefined;
  readonly developer: string | undefined;
  readonly includePermissions: boolean;
  readonly includeEnvironment: boolean;
  readonly includeTimezone: boolean;
  readonly projectDocMaxBytes: number;
  readonly projectDocFallbackNames: readonly string[];
}

export interface ShellConfig {
  readonly allowLogin: boolean;
  /** The longest that one poll of a running command may wait. */
  readonly maxPollMs: number;
  /** Applies `[shell_environment_policy]`, and drops the variables that hold provider keys. */
  readonly filterEnvironment: (inherited: ProcessEnv) => Record<string, string>;
}

export interface Config {
  readonly homes: Homes;
  /** A real path. */
  readonly cwd: string;
  readonly project: Project;
  readonly model: ModelConfig;
  readonly approvalPolicy: ApprovalPolicy;
  readonly sandboxPolicy: SandboxPolicy;
  readonly instructions: InstructionsConfig;
  readonly shell: ShellConfig;
  readonly tools: { readonly shell: boolean; readonly updatePlan: boolean };
  readonly display: { readonly hideReasoning: boolean; readonly showRawReasoning: boolean };
  /** The config files that were read. A sandboxed command must not write them, wherever a link puts them. */
  readonly sourceFiles: readonly string[];
  /** Those of them that hold a token. A sandboxed command must not read them. */
  readonly secretFiles: readonly string[];
  readonly warnings: readonly string[];
}

export interface ConfigOptions {
  /** May be relative to the process's folder, and may not exist. */
  readonly cwd: string;
  readonly env: ProcessEnv;
  /** `KEY=VALUE`, as given to `-c`. */
  readonly overrides?: readonly string[];
  /** Keys of config.toml that flags have set, such as `model`. They lie over `overrides`. */
  readonly flags?: Readonly<Record<string, unknown>>;
  readonly profile?: string;
  readonly enableFeatures?: readonly string[];
  readonly disableFeatures?: readonly string[];
  /** `--add-dir`, relative to the process's folder. */
  readonly extraWritableRoots?: readonly string[];
  /** `--oss`, with the value of `--local-provider` if there is one. */
  readonly oss?: { readonly provider: string | undefined };
  readonly strict?: boolean;
  readonly ignoreUserConfig?: boolean;
  /** Holds the `codex` and `tiro` folders of system-wide settings. The default is `/etc`. */
  readonly systemFolder?: string;
}
