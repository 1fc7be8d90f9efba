// The switches in `[features]` that have an effect, for whoever lists them. Each feature reads its own.
import { type Layer, mergeLayers } from "./layer.ts";
import { featureTables } from "./network.ts";
import { isTable, valueAt } from "./toml.ts";

export const FEATURE_DEFAULTS: Readonly<Record<string, boolean>> = {
  agent_message_board: false,
  apps: true,
  async_compaction: false,
  code_mode: false,
  code_mode_only: false,
  current_time_reminder: false,
  default_mode_request_user_input: false,
  defer_mailbox_preemption: false,
  exec_permission_approvals: false,
  fast_mode: true,
  goals: true,
  guardian_approval: true,
  hooks: true,
  image_generation: false,
  memories: false,
  multi_agent: true,
  multi_agent_v2: false,
  network_proxy: false,
  plugins: true,
  realtime_conversation: false,
  recommended_plugins: false,
  request_permissions_tool: false,
  retain_client_developer_messages: false,
  rollout_budget: false,
  send_message_to_user_async: false,
  shell_tool: true,
  skill_mcp_dependency_install: true,
  sleep_tool: true,
  standalone_web_search: false,
  token_budget: false,
  unbounded_connection_retries: false,
  unified_exec_tty: true,
  untrusted_as_tool_output: false,
  view_image: true,
  wake_on_agent_messages: false,
  web_search_cached: false,
  web_search_request: false,
  write_stdin_approval: true,
};

/** Each counts where the present name is not set. */
export const OLDER_FEATURE_NAMES: ReadonlyMap<string, string> = new Map([
  ["exec_permission_approvals", "request_permissions"],
  ["hooks", "codex_hooks"],
  ["memories", "memory_tool"],
  ["multi_agent", "collab"],
  ["web_search_request", "web_search"],
]);

export function presentFeatureName(name: string): string {
  return [...OLDER_FEATURE_NAMES].find(([, older]) => older === name)?.[0] ?? name;
}

/** Undefined for a feature that has no effect. */
export function isFeatureOn(name: string, layers: readonly Layer[]): boolean | undefined {
  if (!Object.hasOwn(FEATURE_DEFAULTS, name)) return undefined;
  if (name === "network_proxy") return featureTables({ layers }).length > 0;
  const { features } = mergeLayers(layers);
  const written = valueAt(features, [name]) ?? valueAt(features, [OLDER_FEATURE_NAMES.get(name) ?? name]);
  const value = isTable(written) ? written.enabled : written;
  return typeof value === "boolean" ? value : FEATURE_DEFAULTS[name];
}
