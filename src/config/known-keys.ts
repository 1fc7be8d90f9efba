import { FEATURE_NAMES } from "./feature-names.ts";

export type KnownKeys = Readonly<Record<string, string>>;

const NETWORK_KEYS = `
  allow_local_binding allow_upstream_proxy dangerously_allow_all_unix_sockets
  dangerously_allow_non_loopback_proxy domains enable_socks5 enable_socks5_udp enabled mitm mode proxy_url
  socks_url transparent_tcp unix_sockets`;

/**
 * The keys of each table in config.toml, Tiro's own and those of Codex 0.177, used or not.
 * `*` stands for a name that the user chooses. A table that is not listed may hold anything.
 */
export const KNOWN_KEYS: KnownKeys = {
  "": `
    budget checkpoints environments storage
    agents allow_login_shell allow_symlinked_codex_home analytics approval_policy approvals_reviewer apps
    apps_mcp_product_sku audio auto_review background_terminal_max_timeout browser_use chatgpt_base_url
    check_for_update_on_startup cli_auth_credentials_store cloud code_mode compact_prompt computer_use
    daybreak default_permissions desktop developer_instructions disable_paste_burst
    experimental_compact_prompt_file experimental_realtime_start_instructions
    experimental_realtime_webrtc_call_base_url experimental_realtime_ws_backend_prompt
    experimental_realtime_ws_base_url experimental_realtime_ws_model
    experimental_realtime_ws_startup_context experimental_thread_store experimental_thread_store_endpoint
    experimental_use_unified_exec_tool features feedback file_opener forced_chatgpt_workspace_id
    forced_login_method ghost_snapshot goals hide_agent_reasoning history hooks include_apps_instructions
    include_collaboration_mode_instructions include_environment_context include_environment_context_time
    include_permissions_instructions instructions js_repl_node_module_dirs js_repl_node_path log_dir
    marketplaces mcp_enterprise_managed_auth mcp_oauth_callback_port mcp_oauth_callback_url
    mcp_oauth_credentials_store mcp_optional_startup_grace_ms mcp_servers memories model
    model_auto_compact_token_limit model_auto_compact_token_limit_scope model_catalog_json
    model_context_window model_instructions_file model_post_turn_compact_threshold_percent model_provider
    model_providers model_reasoning_effort model_reasoning_summary model_verbosity notice notify
    openai_base_url orchestrator oss_provider otel permissions personality plan_mode_reasoning_effort
    plugins profile profiles project_doc_fallback_filenames project_doc_max_bytes project_root_markers
    projects realtime responses responses_api_metadata review_model rollout_trace sandbox_mode
    sandbox_workspace_write service_tier shell_environment_policy show_raw_agent_reasoning skills
    sqlite_home suppress_unstable_features_warning thread_unload_delay_secs tool_output_token_limit
    tool_suggest tools tui web_search windows`,
  agents: `
    default_subagent_model default_subagent_reasoning_effort enabled interrupt_message
    job_max_runtime_seconds max_concurrent_threads_per_session max_depth max_threads`,
  "agents.*": "config_file description nickname_candidates",
  analytics: "enabled",
  approval_policy: "granular",
  "approval_policy.granular": `
    mcp_elicitations request_permissions rules sandbox_approval skill_approval`,
  budget: "max_cost max_steps max_tokens",
  audio: "microphone microphone_channel speaker",
  auto_review: `
    circuit_break_action conversation_history_max_output_tokens experimental_conversation_history_prompt
    max_score_lag model policy scorer_model timeout_ms`,
  checkpoints: "enabled max_file_mb max_files max_store_mb",
  "environments.*": "command cwd",
  features: FEATURE_NAMES,
  "features.network_proxy": `${NETWORK_KEYS} credential_broker`,
  feedback: "enabled",
  goals: "max_goal_token_budget",
  history: "max_bytes persistence",
  hooks: `
    Interrupt PermissionRequest PostCompact PostModelRequest PostToolUse PreCompact PreModelRequest
    PreToolUse SessionEnd SessionStart Stop SubagentStart SubagentStop UserPromptSubmit bypass_trust state`,
  "marketplaces.*": `
    auto_update last_revision last_updated ref source source_type sparse_paths`,
  "mcp_servers.*": `
    args auth bearer_token bearer_token_env_var command cwd default_tools_approval_mode disabled_tools
    enabled enabled_tools env env_http_headers env_vars environment_id http_headers http_headers_helper
    http_headers_helper_env_vars name oauth oauth_resource omit_tools_from required scopes startup_readiness
    startup_timeout_ms startup_timeout_sec supports_parallel_tool_calls tool_input_schema_max_bytes
    tool_timeout_sec tools url`,
  memories: `
    consolidation_model consolidation_service_tier dedicated_tools disable_on_external_context dual_write
    extract_model generate_memories max_raw_memories_for_consolidation max_rollout_age_days
    max_rollouts_per_startup max_unused_days min_rate_limit_remaining_percent min_rollout_idle_hours
    no_memories_if_mcp_or_web_search use_memories version`,
  "model_providers.*": `
    auth aws base_url capabilities credential_file env_http_headers env_key env_key_instructions
    experimental_bearer_token gateway_oauth http_headers location model_catalog_url name project_id
    query_params request_max_retries requires_openai_auth stream_idle_timeout_ms stream_max_retries
    supports_standalone_web_search supports_websockets usage_url websocket_connect_timeout_ms wire_api`,
  otel: `
    environment exporter headers_helper headers_helper_refresh_interval_ms log_agent_responses
    log_guardian_assessments log_sse_deltas log_user_prompt metrics_exporter span_attributes tool_result
    trace_exporter tracestate`,
  "permissions.*": "credentials description extends filesystem network workspace_roots",
  "permissions.*.network": NETWORK_KEYS,
  "plugins.*": "apps auto_provision enabled mcp_servers release_id remote_plugin_id",
  "projects.*": "trust_level",
  sandbox_workspace_write: `
    exclude_slash_tmp exclude_tmpdir_env_var network_access writable_git writable_roots`,
  shell_environment_policy: `
    exclude experimental_use_profile filters ignore_default_excludes include_only inherit set`,
  skills: "bundled config include_instructions max_context_tokens",
  storage: "output_max_age_days output_max_mib",
  tools: "experimental_request_user_input update_plan web_search",
  "tools.update_plan": "enabled",
  "tools.web_search": "allowed_domains context_size location",
  tui: `
    agents_overview_grouping alternate_screen animations auto_recap collapse_turn_details copy_on_select
    copy_on_select_clear_selection default_cloud_environments default_hosts disable_paste_burst effects
    fullscreen_transcript keymap max_conversation_width model_availability_nux mouse_scroll_speed
    notification_condition notification_method notifications pet pet_anchor presets question_esc_back
    raw_output_mode rendering resume_cwd right_click_paste screen_reader_detection_done session_picker_view
    show_server_version_notice show_tooltips sidebar_width_percent status_line status_line_provider
    status_line_use_colors terminal_resize_reflow_max_rows terminal_title theme thread_names
    vim_mode_default whimsy`,
};

const REQUIRED_NETWORK_KEYS = `
  allow_local_binding allow_unix_sockets allow_upstream_proxy allowed_domains
  dangerously_allow_all_unix_sockets dangerously_allow_non_loopback_proxy denied_domains domains enabled
  header_injections http_port managed_allowed_domains_only review_domains socks_port transparent_tcp
  unix_sockets`;

/** The same for requirements.toml. */
export function requirementKeys(): KnownKeys {
  const shared = Object.entries(KNOWN_KEYS).filter(([name]) => /^(permissions|model_providers)\./.test(name));
  return {
    ...Object.fromEntries(shared),
    "": `
      additional_developer_instructions allow_appshots allow_browser_and_computer_use allow_local
      allow_login_shell allow_managed_hooks_only allow_remote_control allowed_approval_policies
      allowed_approvals_reviewers allowed_chatgpt_workspaces allowed_login_methods allowed_model_providers
      allowed_permission_profiles allowed_sandbox_modes allowed_web_search_modes application apps
      auto_review browser_use chatgpt_base_url check_for_update_on_startup cli_auth_credentials_store
      computer_use config_server default_permissions enforce_residency experimental_network
      feature_requirements features feedback guardian_extra_policy guardian_policy_config hooks
      in_app_browser log_dir marketplaces mcp_servers model_catalog_json model_provider model_providers
      models network_proxy otel permissions plugins remote_sandbox_config rules sqlite_home
      unsafe_enforce_sqlite_journal_mode windows`,
    auto_review: "ignore_rules max_score_lag model policy required_on_models scorer_model timeout_ms",
    experimental_network: REQUIRED_NETWORK_KEYS,
    feature_requirements: `${FEATURE_NAMES} auto_review`,
    features: `${FEATURE_NAMES} auto_review`,
    network_proxy: REQUIRED_NETWORK_KEYS,
    permissions: "filesystem network",
    "permissions.filesystem": "deny_read",
    "permissions.network": REQUIRED_NETWORK_KEYS,
    rules: "prefix_rules",
  };
}
