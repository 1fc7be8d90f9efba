// The requests that features add.

import type { AgentThreadRequests } from "./extensions/agents.ts";
import type { AutoReviewThreadRequests } from "./extensions/auto-review.ts";
import type { FeedbackRequests } from "./extensions/feedback.ts";
import type { GoalRequests, GoalThreadRequests } from "./extensions/goals.ts";
import type { HookRequests } from "./extensions/hooks.ts";
import type { ImportRequests } from "./extensions/import.ts";
import type { McpRequests, McpThreadRequests } from "./extensions/mcp.ts";
import type { MemoryRequests, MemoryThreadRequests } from "./extensions/memory.ts";
import type { PluginRequests } from "./extensions/plugins.ts";
import type { ReviewThreadRequests } from "./extensions/review.ts";
import type { SkillRequests, SkillThreadRequests } from "./extensions/skills.ts";
import type { NameThreadRequests } from "./extensions/thread-names.ts";
import type { VoiceThreadRequests } from "./extensions/voice.ts";

export type ExtensionRequests = SkillRequests &
  PluginRequests &
  McpRequests &
  HookRequests &
  ImportRequests &
  GoalRequests &
  MemoryRequests &
  FeedbackRequests;
export type ExtensionThreadRequests = SkillThreadRequests &
  McpThreadRequests &
  AgentThreadRequests &
  AutoReviewThreadRequests &
  ReviewThreadRequests &
  GoalThreadRequests &
  MemoryThreadRequests &
  NameThreadRequests &
  VoiceThreadRequests;
