import { FEATURE_NAMES } from "./feature-names.ts";

/**
 * The keys of each table in config.toml, as Codex 0.177 knows them, whether or not Tiro uses them.
 * `*` stands for a name that the user chooses. A table that is not listed may hold anything.
 */
export const KNOWN_KEYS: Readonly<Record<string, string>> = {
  "": `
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
  audio: "microphone microphone_channel speaker",
  auto_review: `
    circuit_break_action conversation_history_max_output_tokens experimental_conversation_history_prompt
    policy timeout_ms`,
  features: FEATURE_NAMES,
  feedback: "enabled",
  goals: "max_goal_token_budget",
  history: "max_bytes persistence",
  hooks: `
    Interrupt PermissionRequest PostCompact PostModelRequest PostToolUse PreCompact PreModelRequest
    PreToolUse SessionEnd SessionStart Stop SubagentStart SubagentStop UserPromptSubmit state`,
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
  "permissions.*.network": `
    allow_local_binding allow_upstream_proxy dangerously_allow_all_unix_sockets
    dangerously_allow_non_loopback_proxy domains enable_socks5 enable_socks5_udp enabled mitm mode proxy_url
    socks_url transparent_tcp unix_sockets`,
  "plugins.*": "apps auto_provision enabled mcp_servers release_id remote_plugin_id",
  "projects.*": "trust_level",
  sandbox_workspace_write: `
    exclude_slash_tmp exclude_tmpdir_env_var network_access writable_git writable_roots`,
  shell_environment_policy: `
    exclude experimental_use_profile filters ignore_default_excludes include_only inherit set`,
  skills: "bundled config include_instructions max_context_tokens",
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
    status_line_use_colors terminal_resize_reflow_max_rows terminal_title theme vim_mode_default whimsy`,
};
