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

/** A program that prints the token. */
export interface TokenCommand {
  readonly type: "command";
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly timeoutMs: number;
  readonly refreshIntervalMs: number;
}

export type BuiltInId =
  | "openai"
  | "anthropic"
  | "gemini"
  | "openrouter"
  | "deepseek"
  | "azure"
  | "amazon-bedrock"
  | "ollama"
  | "lmstudio"
  | "llamacpp"
  | "vllm";

export interface ProviderConfig {
  readonly id: string;
  /** Set for a built-in provider. */
  readonly kind?: BuiltInId;
  readonly baseUrl: string;
  readonly wireApi: "responses" | "chat" | "anthropic";
  /** The bearer token; or, when one is needed and there is none, the message that tells the user what to set. */
  readonly auth:
    | { readonly type: "none" }
    | { readonly type: "bearer"; readonly token: string }
    | TokenCommand
    | { readonly type: "missing"; readonly message: string };
  /** The header that takes the bare key, where the provider wants another than its wire's usual one. */
  readonly keyHeader?: string;
  /** Set when the provider takes Responses requests over a WebSocket. */
  readonly websocket?: { readonly connectTimeoutMs: number };
  /** `http_headers` and `env_http_headers` together. */
  readonly headers: Readonly<Record<string, string>>;
  readonly queryParams: Readonly<Record<string, string>>;
  readonly requestMaxRetries: number;
  readonly streamMaxRetries: number;
  readonly streamIdleTimeoutMs: number;
}

export interface LocalServer {
  readonly provider: ProviderConfig;
  /** The model to prefer on it, when none is loaded. */
  readonly usualModel?: string;
}

export interface ServerSearch {
  /** In order of preference. */
  readonly servers: readonly LocalServer[];
  /** Whether it is an error that none of them runs. */
  readonly isRequired: boolean;
}

export interface ModelConfig {
  /** Undefined means the catalog's default. */
  readonly slug: string | undefined;
  readonly provider: ProviderConfig;
  /** Set while the provider and the model still depend on which server is running. */
  readonly search?: ServerSearch;
  /** Why Tiro picked this provider, if the user did not. */
  readonly picked?: string;
  readonly reasoningEffort: string | undefined;
  readonly reasoningSummary: "auto" | "concise" | "detailed" | "none" | undefined;
  readonly verbosity: "low" | "medium" | "high" | undefined;
  readonly serviceTier: string | undefined;
  readonly contextWindow: number | undefined;
  readonly toolOutputTokenLimit: number | undefined;
  /** Gives code mode to a model that does not need it. */
  readonly codeMode?: boolean;
  /** Set when the model runs inside Tiro, and no provider is used. Both are absolute paths. */
  readonly embedded?: { readonly weights: string; readonly runtime: string };
  /** An absolute path: `model_catalog_json`. */
  readonly catalogFile: string | undefined;
}

export interface InstructionsConfig {
  /** Replaces the built-in base prompt: the text of `model_instructions_file`, else `instructions`. */
  readonly base: string | undefined;
  readonly developer: string | undefined;
  /** The requirements' `additional_developer_instructions`: a developer message of its own. */
  readonly managed: string | undefined;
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

export interface ProfileEntry {
  /** Absolute, with links not followed. The entry for the nearest folder rules a path. */
  readonly path: string;
  readonly access: "read" | "write" | "deny";
  /** It comes from `:tmpdir` or `:slash_tmp`. */
  readonly isTemporary?: true;
}

export interface PermissionProfile {
  readonly name: string;
  /** One for each path. "/" always has one, which denies unless the profile grants `:root`. */
  readonly entries: readonly ProfileEntry[];
}

export interface HostPattern {
  readonly pattern: string;
  /** The file and line, or the flag, that lists it. */
  readonly source: string;
}

export interface ManagedNetwork {
  readonly allowed: readonly HostPattern[];
  readonly denied: readonly HostPattern[];
  readonly allowLocalBinding: boolean;
  readonly mode: "full" | "limited";
  readonly allowUpstreamProxy: boolean;
  readonly socks5: boolean;
  /** False when requirements fix the allow list: neither an answer nor a rule may add a host. */
  readonly mayAsk: boolean;
  readonly allowAllUnixSockets: boolean;
}

export interface RequiredRule {
  /** The alternatives for each leading word of a command. */
  readonly pattern: readonly (readonly string[])[];
  readonly decision: "prompt" | "forbidden";
  readonly justification?: string;
  /** Its file and line. */
  readonly source: string;
}

export interface AutoReviewConfig {
  readonly model: string | undefined;
  readonly policy: string | undefined;
  readonly timeoutMs: number;
  /** Undefined means that no risk scorer runs. */
  readonly scorerModel: string | undefined;
  /** How many tool calls old a risk score may be and still count. */
  readonly maxScoreLag: number;
}

export interface PermissionsConfig {
  /** Set when a permission profile rules in place of `sandbox_mode`. `sandboxPolicy` then only sums it up. */
  readonly profile: PermissionProfile | undefined;
  /** Absolute paths that requirements keep commands from reading, whatever else grants them. */
  readonly deniedPaths: readonly string[];
  /** Absolute globs, from the profile and from requirements. A backslash makes the next character literal. */
  readonly deniedGlobs: readonly string[];
  readonly globScanMaxDepth: number | undefined;
  readonly writableGit: boolean;
  /** Set when traffic must go through Tiro's proxy. */
  readonly network: ManagedNetwork | undefined;
  /** The `*.rules` files to load, lowest layer first. */
  readonly ruleFiles: readonly string[];
  /** Unconfirmed files below the project's root, none of them in `ruleFiles`. What they allow stays off. */
  readonly restrictOnlyRuleFiles: readonly string[];
  readonly requiredRules: readonly RequiredRule[];
  /** False when requirements rule out running a command without a sandbox, even with approval. */
  readonly mayLeaveSandbox: boolean;
  /** False when requirements do not allow full access, which an `allow` rule of the user's would amount to. */
  readonly rulesMayLeaveSandbox: boolean;
  readonly reviewer: "user" | "auto_review";
  readonly autoReview: AutoReviewConfig;
  readonly requestPermissionsTool: boolean;
  readonly additionalPermissions: boolean;
  readonly stdinApproval: boolean;
}

export interface Config {
  readonly homes: Homes;
  /** A real path. */
  readonly cwd: string;
  readonly project: Project;
  readonly model: ModelConfig;
  readonly approvalPolicy: ApprovalPolicy;
  readonly sandboxPolicy: SandboxPolicy;
  readonly permissions: PermissionsConfig;
  readonly instructions: InstructionsConfig;
  readonly shell: ShellConfig;
  readonly tools: { readonly shell: boolean; readonly updatePlan: boolean };
  readonly display: { readonly hideReasoning: boolean; readonly showRawReasoning: boolean };
  /** The config, requirements and rule files in use. A sandboxed command must not write them, wherever a link puts them. */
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
  /** The sandbox is read-only unless a setting says otherwise, even in a trusted project. */
  readonly readOnlyByDefault?: boolean;
  /** `-P`: the name of a permission profile. */
  readonly permissionProfile?: string;
  /** Skips the user's and the project's rule files. The machine's own still hold. */
  readonly ignoreRules?: boolean;
  readonly enableFeatures?: readonly string[];
  readonly disableFeatures?: readonly string[];
  /** `--add-dir`, relative to the process's folder. */
  readonly extraWritableRoots?: readonly string[];
  /** `--oss`, with the value of `--local-provider` if there is one. */
  readonly oss?: { readonly provider: string | undefined };
  /** `--provider`: the config is read for its keys or models, and not for a thread. */
  readonly provider?: string;
  /** `--local`: the model runs inside Tiro. */
  readonly local?: boolean;
  readonly strict?: boolean;
  readonly ignoreUserConfig?: boolean;
  /** Holds the `codex` and `tiro` folders of system-wide settings. The default is `/etc`. */
  readonly systemFolder?: string;
}
