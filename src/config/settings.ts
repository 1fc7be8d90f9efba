// The keys of config.toml that Tiro uses, and the values that each allows.
import * as v from "valibot";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import {
  approvalPolicy,
  autoReview,
  permissionProfile,
  profileName,
  reviewer,
} from "./permission-settings.ts";
import { filledText, flag, mapOf, oneOf, table, text, texts, wholeNumber } from "./schema.ts";
import { isTable } from "./toml.ts";

export function isHttpUrl(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\x80-\xff]*$/.test(value);
}

const url = v.lazy(() => v.pipe(text, v.check(isHttpUrl, "a URL that starts with http:// or https://")));
const headerName = v.lazy(() => v.pipe(text, v.regex(/^[\w!#$%&'*+.^`|~-]+$/, "a valid HTTP header name")));
const headerValue = v.lazy(() => v.pipe(text, v.check(isHeaderValue, "one line of plain text")));
const variableName = v.lazy(() => v.pipe(text, v.regex(/^[^=\0]+$/, "the name of an environment variable")));
const variableValue = v.lazy(() => v.pipe(text, v.excludes("\0", "a string without NUL characters")));

const paths = v.lazy(() =>
  v.array(v.pipe(v.string("a list of paths"), v.nonEmpty("a list of paths")), "a list of paths"),
);

/** A feature may be written as a table, whose `enabled` is its switch. */
const featureSwitch = v.lazy((input) => {
  if (!isTable(input)) return flag;
  return v.pipe(
    table(() => ({ enabled: flag })),
    v.transform(({ enabled }) => enabled ?? false),
  );
});

const provider = table(() => ({
  name: text,
  base_url: url,
  model_catalog_url: url,
  wire_api: oneOf(["responses", "chat", "anthropic"]),
  env_key: variableName,
  env_key_instructions: text,
  experimental_bearer_token: text,
  requires_openai_auth: flag,
  auth: table(() => ({
    command: filledText,
    args: texts,
    cwd: filledText,
    timeout_ms: wholeNumber(1),
    refresh_interval_ms: wholeNumber(0),
  })),
  aws: table(() => ({ region: text })),
  supports_websockets: flag,
  websocket_connect_timeout_ms: wholeNumber(1),
  query_params: mapOf(text),
  http_headers: mapOf(headerValue, headerName),
  env_http_headers: mapOf(variableName, headerName),
  request_max_retries: wholeNumber(0),
  stream_max_retries: wholeNumber(0),
  stream_idle_timeout_ms: wholeNumber(1),
}));

const environmentPolicy = table(() => ({
  inherit: oneOf(["all", "core", "none"]),
  ignore_default_excludes: flag,
  exclude: texts,
  include_only: texts,
  filters: mapOf(oneOf(["include", "exclude"])),
  set: mapOf(variableValue, variableName),
}));

/** These keys decide which other layers there are, so they are read first. */
export const profileSchema = table(() => ({ profile: filledText }));
export const projectsSchema = table(() => ({
  project_root_markers: texts,
  projects: mapOf(table(() => ({ trust_level: oneOf(["trusted", "untrusted"]) }))),
}));

export const settingsSchema = table(() => ({
  model: filledText,
  model_provider: filledText,
  model_providers: mapOf(provider),
  oss_provider: filledText,
  openai_base_url: v.lazy((input) => (input === "" ? text : url)),
  model_reasoning_effort: filledText,
  model_reasoning_summary: oneOf(["auto", "concise", "detailed", "none"]),
  model_verbosity: oneOf(["low", "medium", "high"]),
  service_tier: text,
  forced_login_method: v.fallback(text, "api"),
  model_context_window: wholeNumber(1),
  tool_output_token_limit: wholeNumber(0),
  model_catalog_json: filledText,

  approval_policy: approvalPolicy,
  approvals_reviewer: reviewer,
  auto_review: autoReview,
  default_permissions: filledText,
  permissions: mapOf(permissionProfile, profileName),
  sandbox_mode: oneOf(Object.values(SANDBOX_MODES)),
  sandbox_workspace_write: table(() => ({
    writable_roots: paths,
    network_access: flag,
    writable_git: flag,
    exclude_slash_tmp: flag,
    exclude_tmpdir_env_var: flag,
  })),

  instructions: text,
  model_instructions_file: filledText,
  developer_instructions: text,
  personality: text,
  include_permissions_instructions: flag,
  include_environment_context: flag,
  include_environment_context_time: flag,
  project_doc_max_bytes: wholeNumber(0),
  project_doc_fallback_filenames: texts,

  allow_login_shell: flag,
  background_terminal_max_timeout: wholeNumber(0),
  shell_environment_policy: environmentPolicy,
  tools: table(() => ({ update_plan: table(() => ({ enabled: flag })) })),
  features: table(() => ({
    shell_tool: flag,
    unified_exec_tty: flag,
    fast_mode: flag,
    code_mode: featureSwitch,
    code_mode_only: featureSwitch,
    guardian_approval: flag,
    request_permissions_tool: flag,
    exec_permission_approvals: flag,
    request_permissions: flag,
    write_stdin_approval: flag,
  })),
  hide_agent_reasoning: flag,
  show_raw_agent_reasoning: flag,
}));

export type Settings = v.InferOutput<typeof settingsSchema>;
export type ProjectsSettings = v.InferOutput<typeof projectsSchema>;
export type ProviderSettings = v.InferOutput<typeof provider>;
export type EnvironmentPolicy = v.InferOutput<typeof environmentPolicy>;
