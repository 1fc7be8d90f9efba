import { ACCOUNT_METHODS } from "./account.ts";
import { ATTACHMENT_METHODS } from "./attachments.ts";
import { AUTO_REVIEW_METHODS } from "./auto-review.ts";
import { COMMAND_METHODS } from "./commands.ts";
import { CONFIG_METHODS } from "./config.ts";
import { ENVIRONMENT_METHODS } from "./environments.ts";
import { FEATURE_METHODS } from "./features.ts";
import { FEEDBACK_METHODS } from "./feedback.ts";
import { FILE_SEARCH_METHODS } from "./file-search.ts";
import { FILE_WATCH_METHODS } from "./file-watches.ts";
import { FILE_METHODS } from "./files.ts";
import { GIT_DIFF_METHODS } from "./git-diff.ts";
import { GOAL_METHODS } from "./goals.ts";
import { HISTORY_METHODS } from "./history.ts";
import { HISTORY_VIEW_METHODS } from "./history-views.ts";
import { HOOK_METHODS } from "./hooks.ts";
import { IMPORT_METHODS } from "./import.ts";
import { MCP_METHODS } from "./mcp.ts";
import { MEMORY_METHODS } from "./memory.ts";
import type { Methods } from "./method.ts";
import { MODEL_METHODS } from "./models.ts";
import { PLUGIN_METHODS } from "./plugins.ts";
import { PROCESS_METHODS } from "./processes.ts";
import { PROJECT_METHODS } from "./projects.ts";
import { QUEUE_METHODS } from "./queue.ts";
import { READ_STATE_METHODS } from "./read-state.ts";
import { REVIEW_METHODS } from "./review.ts";
import { SAMPLE_METHODS } from "./sample.ts";
import { SECTION_METHODS } from "./sections.ts";
import { SESSION_METHODS } from "./session.ts";
import { SKILL_METHODS } from "./skills.ts";
import { STORED_THREAD_METHODS } from "./stored-threads.ts";
import { THREAD_CONTROL_METHODS } from "./thread-control.ts";
import { THREAD_LIST_METHODS } from "./thread-list.ts";
import { THREAD_LOADING_METHODS } from "./thread-loading.ts";
import { THREAD_METADATA_METHODS } from "./thread-metadata.ts";
import { TIRO_METHODS } from "./tiro.ts";
import { TURN_METHODS } from "./turns.ts";
import { UNAVAILABLE_METHODS } from "./unavailable.ts";
import { UNIQUE_FOLDER_METHODS } from "./unique-folder.ts";
import { VOICE_METHODS } from "./voice.ts";

export const METHODS: Methods = {
  ...ACCOUNT_METHODS,
  ...ATTACHMENT_METHODS,
  ...AUTO_REVIEW_METHODS,
  ...COMMAND_METHODS,
  ...CONFIG_METHODS,
  ...ENVIRONMENT_METHODS,
  ...FEATURE_METHODS,
  ...FEEDBACK_METHODS,
  ...FILE_METHODS,
  ...FILE_SEARCH_METHODS,
  ...FILE_WATCH_METHODS,
  ...GIT_DIFF_METHODS,
  ...GOAL_METHODS,
  ...HISTORY_METHODS,
  ...HISTORY_VIEW_METHODS,
  ...HOOK_METHODS,
  ...IMPORT_METHODS,
  ...MCP_METHODS,
  ...MEMORY_METHODS,
  ...MODEL_METHODS,
  ...PLUGIN_METHODS,
  ...PROCESS_METHODS,
  ...PROJECT_METHODS,
  ...QUEUE_METHODS,
  ...READ_STATE_METHODS,
  ...REVIEW_METHODS,
  ...SAMPLE_METHODS,
  ...SECTION_METHODS,
  ...SESSION_METHODS,
  ...SKILL_METHODS,
  ...STORED_THREAD_METHODS,
  ...THREAD_CONTROL_METHODS,
  ...THREAD_LIST_METHODS,
  ...THREAD_LOADING_METHODS,
  ...THREAD_METADATA_METHODS,
  ...TIRO_METHODS,
  ...TURN_METHODS,
  ...UNAVAILABLE_METHODS,
  ...UNIQUE_FOLDER_METHODS,
  ...VOICE_METHODS,
};
