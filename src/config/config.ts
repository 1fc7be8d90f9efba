// The settings that the rest of Tiro reads: every layer merged, validated and given its defaults.
import type { ApprovalPolicy, SandboxPolicy } from "../protocol/policies.ts";
import type { ConfigRequest } from "../protocol/requests.ts";

export type ProcessEnv = Readonly<Record<string, string | undefined>>;

export interface Layer {
  readonly kind: "system" | "user" | "profile" | "project" | "commandLine" | "managed" | "required";
  /** A file's path, or a flag such as `-c`. */
  readonly source: string;
  /** The file's text, if the source is a file. */
  readonly text?: string;
  /** Where `table` lies in its source, if not at the top: `profiles.NAME`. */
  readonly prefix?: readonly string[];
  readonly table: Readonly<Record<string, unknown>>;
}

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
  /** Where it serves a model catalog in Codex's format. */
  readonly catalogUrl?: string;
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
  /** Whether a catalog's instructions keep their section on personality. */
  readonly includePersonality: boolean;
  readonly includePermissions: boolean;
  readonly includeEnvironment: boolean;
  readonly includeTime: boolean;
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

export interface CompactionConfig {
  readonly tokenLimit: number | undefined;
  /** Whether `tokenLimit` leaves out what the window held at its first request. */
  readonly countsBodyOnly: boolean;
  /** For both, 0 means never. */
  readonly afterTurnPercent: number;
  readonly backgroundPercent: number;
  readonly prompt: string | undefined;
  /** Whether the provider makes summaries of its own. */
  readonly isRemote: boolean;
  /** Whether the model gets tools to watch its window, keep notes and start afresh. */
  readonly modelManagesWindow: boolean;
  readonly remindAtTokensLeft: number | undefined;
}

export interface BudgetConfig {
  readonly maxTokens: number | undefined;
  /** In US dollars. */
  readonly maxCost: number | undefined;
  readonly maxSteps: number | undefined;
  /** If not, `maxTokens` only brings reminders. */
  readonly enforcesTokens: boolean;
  readonly outputWeight: number;
  readonly inputWeight: number;
  readonly remindAtTokensLeft: readonly number[] | undefined;
}

export interface RemoteConfig {
  /** Runs on this machine, and starts `tiro exec-server` on that one. */
  readonly command: readonly string[];
  /** As written: that machine resolves it. */
  readonly cwd: string | undefined;
}

export interface EnvironmentChoice {
  readonly id: string;
  /** Absent for this machine. */
  readonly remote?: RemoteConfig;
}

/** What another machine tells of itself. */
export interface Machine extends Pick<Config, "cwd" | "homes" | "project"> {
  /** As Node names it, such as `linux`. */
  readonly platform: string;
  readonly shell: string;
  readonly userHome: string;
  readonly temporaryFolder: string | undefined;
}

export interface Config {
  readonly homes: Homes;
  /** A real path. */
  readonly cwd: string;
  readonly project: Project;
  readonly model: ModelConfig;
  /** Set for a sub-agent whose model may differ. Reviews run on this one, so that no agent picks its own reviewer. */
  readonly rootModel?: ModelConfig;
  readonly approvalPolicy: ApprovalPolicy;
  readonly sandboxPolicy: SandboxPolicy;
  readonly permissions: PermissionsConfig;
  /** Where the thread works, the primary first. Every path in this config is this machine's all the same. */
  readonly environments: readonly EnvironmentChoice[];
  /** What the same settings come to in the environment `id`. */
  permissionsOn(id: string, machine: Machine): Pick<Config, "sandboxPolicy" | "permissions">;
  readonly instructions: InstructionsConfig;
  readonly compaction: CompactionConfig;
  readonly budget: BudgetConfig;
  readonly shell: ShellConfig;
  readonly tools: { readonly shell: boolean; readonly terminals: boolean; readonly updatePlan: boolean };
  readonly display: { readonly hideReasoning: boolean; readonly showRawReasoning: boolean };
  /** The config, requirements and rule files in use. A sandboxed command must not write them, wherever a link puts them. */
  readonly sourceFiles: readonly string[];
  /** Those of them that hold a token. A sandboxed command must not read them. */
  readonly secretFiles: readonly string[];
  readonly warnings: readonly string[];
  /** The layers in force, lowest first. A feature reads its own keys from them, with `readSettings`. */
  readonly layers: readonly Layer[];
  /** What it was read with, so that it can be read again with a change. */
  readonly options: ConfigOptions;
}

export interface ConfigOptions extends ConfigRequest {
  readonly env: ProcessEnv;
  /** Holds the `codex` and `tiro` folders of system-wide settings. The default is `/etc`. */
  readonly systemFolder?: string;
  /** The provider that a running thread stays with, unless the name of its new model starts with another. */
  readonly keptProvider?: string;
}
