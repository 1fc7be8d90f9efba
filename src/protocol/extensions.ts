// The requests that features add.

import type { AgentRequests, AgentThreadRequests } from "./extensions/agents.ts";
import type { FeedbackRequests, FeedbackThreadRequests } from "./extensions/feedback.ts";
import type { GoalRequests, GoalThreadRequests } from "./extensions/goals.ts";
import type { HookRequests, HookThreadRequests } from "./extensions/hooks.ts";
import type { McpRequests, McpThreadRequests } from "./extensions/mcp.ts";
import type { MemoryRequests, MemoryThreadRequests } from "./extensions/memory.ts";
import type { PlanRequests, PlanThreadRequests } from "./extensions/plan.ts";
import type { PluginRequests, PluginThreadRequests } from "./extensions/plugins.ts";
import type { ReviewRequests, ReviewThreadRequests } from "./extensions/review.ts";
import type { SkillRequests, SkillThreadRequests } from "./extensions/skills.ts";
import type { VoiceRequests, VoiceThreadRequests } from "./extensions/voice.ts";

export type ExtensionRequests = SkillRequests &
  PluginRequests &
  McpRequests &
  HookRequests &
  AgentRequests &
  ReviewRequests &
  PlanRequests &
  GoalRequests &
  MemoryRequests &
  VoiceRequests &
  FeedbackRequests;
export type ExtensionThreadRequests = SkillThreadRequests &
  PluginThreadRequests &
  McpThreadRequests &
  HookThreadRequests &
  AgentThreadRequests &
  ReviewThreadRequests &
  PlanThreadRequests &
  GoalThreadRequests &
  MemoryThreadRequests &
  VoiceThreadRequests &
  FeedbackThreadRequests;
