// The providers that need no table in the config.
import type { BuiltInId, ProcessEnv } from "./config.ts";
import type { ProviderSettings } from "./settings.ts";

export interface BuiltInProvider {
  readonly id: BuiltInId;
  readonly settings?: ProviderSettings;
  /** Undefined when only the user can know it. */
  address(env: ProcessEnv, table: ProviderSettings): string | undefined;
  /** The variables that `address` reads. */
  readonly addressVariables?: readonly string[];
  /** The first that is set holds the key. */
  readonly keyVariables?: readonly string[];
  readonly keyHeader?: string;
  /** A server of the user's own, which needs a key only if it was started with one. */
  readonly isLocal?: true;
  /** The model to ask for when none is named. */
  readonly model?: string;
}

export const OPENAI_URL = "https://api.openai.com/v1";
const OSS_VARIABLES = ["CODEX_OSS_BASE_URL", "CODEX_OSS_PORT"];

/** In the order in which Tiro prefers them when nothing is configured. */
export const BUILT_IN_PROVIDERS: readonly BuiltInProvider[] = [
  {
    id: "openai",
    address: () => OPENAI_URL,
    settings: {
      requires_openai_auth: true,
      supports_websockets: true,
      env_http_headers: { "OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT" },
    },
  },
  {
    id: "anthropic",
    address: (env) => withPath(env.ANTHROPIC_BASE_URL || "https://api.anthropic.com", "/v1"),
    addressVariables: ["ANTHROPIC_BASE_URL"],
    settings: { wire_api: "anthropic" },
    keyVariables: ["ANTHROPIC_API_KEY"],
    model: "claude-sonnet-5-5",
  },
  {
    id: "gemini",
    address: () => "https://generativelanguage.googleapis.com/v1beta/openai",
    settings: { wire_api: "chat" },
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    model: "gemini-3.8-flash",
  },
  {
    id: "openrouter",
    address: () => "https://openrouter.ai/api/v1",
    settings: { wire_api: "chat" },
    keyVariables: ["OPENROUTER_API_KEY"],
    model: "anthropic/claude-sonnet-5.5",
  },
  {
    id: "deepseek",
    address: () => "https://api.deepseek.com/v1",
    settings: { wire_api: "chat" },
    keyVariables: ["DEEPSEEK_API_KEY"],
    model: "deepseek-v4-pro",
  },
  {
    id: "azure",
    address: ({ AZURE_OPENAI_ENDPOINT: endpoint }) =>
      endpoint ? withPath(endpoint.replace(/\/openai\/*$/, ""), "/openai/v1") : undefined,
    addressVariables: ["AZURE_OPENAI_ENDPOINT"],
    keyVariables: ["AZURE_OPENAI_API_KEY"],
    keyHeader: "api-key",
    model: "gpt-5.5",
  },
  {
    id: "amazon-bedrock",
    address: (env, { aws }) => {
      const region = aws?.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-2";
      return /^[a-z0-9-]+$/.test(region) ? `https://bedrock-mantle.${region}.api.aws/openai/v1` : undefined;
    },
    addressVariables: ["AWS_REGION", "AWS_DEFAULT_REGION"],
    keyVariables: ["AWS_BEARER_TOKEN_BEDROCK"],
    model: "openai.gpt-5.5",
  },
  {
    id: "ollama",
    address: (env) => ossAddress(env) ?? serverAddress(env.OLLAMA_HOST, "11434"),
    addressVariables: [...OSS_VARIABLES, "OLLAMA_HOST"],
    settings: { wire_api: "chat" },
    isLocal: true,
    model: "gpt-oss:20b",
  },
  {
    id: "lmstudio",
    address: (env) => ossAddress(env) ?? serverAddress(env.LM_STUDIO_API_BASE, "1234"),
    addressVariables: [...OSS_VARIABLES, "LM_STUDIO_API_BASE"],
    settings: { wire_api: "chat" },
    keyVariables: ["LM_API_TOKEN"],
    isLocal: true,
    model: "openai/gpt-oss-20b",
  },
  {
    id: "llamacpp",
    address: (env) => serverAddress(env.LLAMA_ARG_HOST, env.LLAMA_ARG_PORT || "8080"),
    addressVariables: ["LLAMA_ARG_HOST", "LLAMA_ARG_PORT"],
    settings: { wire_api: "chat" },
    keyVariables: ["LLAMA_API_KEY"],
    isLocal: true,
  },
  {
    id: "vllm",
    address: (env) => serverAddress(env.VLLM_BASE_URL, "8000"),
    addressVariables: ["VLLM_BASE_URL"],
    settings: { wire_api: "chat" },
    keyVariables: ["VLLM_API_KEY"],
    isLocal: true,
  },
];

/** The address that Codex's variables give to `--oss`. */
export function ossAddress(env: ProcessEnv): string | undefined {
  if (env.CODEX_OSS_BASE_URL) return env.CODEX_OSS_BASE_URL;
  return env.CODEX_OSS_PORT ? `http://127.0.0.1:${env.CODEX_OSS_PORT}/v1` : undefined;
}

/** Reads a URL, or what a server is told to listen on: `HOST`, `HOST:PORT` or `:PORT`. */
function serverAddress(written: string | undefined, usualPort: string): string {
  const text = written?.trim() ?? "";
  if (text.includes("://")) return withPath(text.replace("://0.0.0.0", "://127.0.0.1"), "/v1");
  const [, host = text, port = usualPort] = /^(\[.*\]|[^:]*):(\d+)\/?$/.exec(text) ?? [];
  const listensEverywhere = ["", "0.0.0.0", "::", "[::]"].includes(host);
  return `http://${listensEverywhere ? "127.0.0.1" : host}:${port}/v1`;
}

function withPath(url: string, path: string): string {
  const base = url.trim().replace(/\/+$/, "");
  return base.endsWith(path) ? base : base + path;
}
