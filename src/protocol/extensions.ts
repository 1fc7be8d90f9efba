// The requests that features add.

import type { AgentThreadRequests } from "./extensions/agents.ts";
import type { FeedbackRequests } from "./extensions/feedback.ts";
import type { GoalRequests, GoalThreadRequests } from "./extensions/goals.ts";
import type { HookRequests } from "./extensions/hooks.ts";
import type { McpRequests, McpThreadRequests } from "./extensions/mcp.ts";
import type { MemoryRequests, MemoryThreadRequests } from "./extensions/memory.ts";
import type { PluginRequests } from "./extensions/plugins.ts";
import type { ReviewThreadRequests } from "./extensions/review.ts";
import type { SkillRequests, SkillThreadRequests } from "./extensions/skills.ts";
import type { VoiceThreadRequests } from "./extensions/voice.ts";

export type ExtensionRequests = SkillRequests &
  PluginRequests &
  McpRequests &
  HookRequests &
  GoalRequests &
  MemoryRequests &
  FeedbackRequests;
export type ExtensionThreadRequests = SkillThreadRequests &
  McpThreadRequests &
  AgentThreadRequests &
  ReviewThreadRequests &
  GoalThreadRequests &
  MemoryThreadRequests &
  VoiceThreadRequests;
