// What a project's config may set. It comes with a repository, and the agent can write below its root.
import { isAbsolute, join } from "node:path";
import { isInside, realPath } from "../base/paths.ts";
import { AUTH_FILE } from "./auth-file.ts";
import { PROMPT_FILE_KEYS } from "./layer.ts";
import { isKnownTopLevelKey } from "./unknown-keys.ts";
import type { UserLayers } from "./user-layers.ts";

const USER_ONLY_KEYS: ReadonlySet<string> = new Set([
  "model_provider",
  "model_providers",
  "oss_provider",
  "notify",
  "otel",
  "profile",
  "profiles",
  "projects",
  "project_root_markers",
  "environments",
]);

/** Listing the harmless keys, not the risky ones, makes a key that is added later wait for confirmation. */
const HARMLESS_KEYS: ReadonlySet<string> = new Set([
  "review_model",
  "model_reasoning_effort",
  "plan_mode_reasoning_effort",
  "model_reasoning_summary",
  "model_verbosity",
  "model_context_window",
  "model_auto_compact_token_limit",
  "model_auto_compact_token_limit_scope",
  "model_post_turn_compact_threshold_percent",
  "service_tier",
  "tool_output_token_limit",
  "personality",
  "instructions",
  "developer_instructions",
  "model_instructions_file",
  "compact_prompt",
  "experimental_compact_prompt_file",
  "include_apps_instructions",
  "include_collaboration_mode_instructions",
  "include_environment_context",
  "include_environment_context_time",
  "include_permissions_instructions",
  "project_doc_max_bytes",
  "project_doc_fallback_filenames",
  "background_terminal_max_timeout",
  "hide_agent_reasoning",
  "show_raw_agent_reasoning",
  "file_opener",
]);

/** Whether a setting could start a process, widen permissions or pick the reviewer. */
export function needsConfirmation(key: string, value: unknown): boolean {
  if (key === "sandbox_mode" && value === "read-only") return false;
  return isKnownTopLevelKey(key) && !HARMLESS_KEYS.has(key);
}

/** Why no project may have this setting, however trusted it is; or undefined if it may. */
export function refusal(key: string, value: unknown, root: string, user: UserLayers): string | undefined {
  if (USER_ONLY_KEYS.has(key) || key.endsWith("_base_url")) return "a project cannot set it";
  if (PROMPT_FILE_KEYS.includes(key) && typeof value === "string" && !isProjectFile(value, root, user)) {
    return "a project can only name its own files";
  }
  if (key === "project_doc_fallback_filenames" && Array.isArray(value) && value.some(leavesFolder)) {
    return "a project can only name its own files";
  }
  return undefined;
}

function leavesFolder(name: unknown): boolean {
  return typeof name === "string" && (isAbsolute(name) || name.split(/[\\/]/).includes(".."));
}

/** A project may hold a home, or the files that a home links to. Neither counts as its own. */
function isProjectFile(path: string, root: string, { homes, below }: UserLayers): boolean {
  const homeFolders = [homes.codex, homes.tiro].map((home) => realPath(home));
  const privatePaths = [
    ...homeFolders.filter((home) => isInside(home, root)),
    ...homeFolders.map((home) => realPath(join(home, AUTH_FILE))),
    ...below.filter((layer) => layer.text !== undefined).map((layer) => realPath(layer.source)),
  ];
  const file = realPath(path);
  return isInside(file, root) && !privatePaths.some((privatePath) => isInside(file, privatePath));
}
