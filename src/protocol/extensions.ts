// The requests that extensions add.

import type { HookRequests, HookThreadRequests } from "./extensions/hooks.ts";
import type { McpRequests, McpThreadRequests } from "./extensions/mcp.ts";
import type { PluginRequests, PluginThreadRequests } from "./extensions/plugins.ts";
import type { SkillRequests, SkillThreadRequests } from "./extensions/skills.ts";

export type ExtensionRequests = SkillRequests & PluginRequests & McpRequests & HookRequests;
export type ExtensionThreadRequests = SkillThreadRequests &
  PluginThreadRequests &
  McpThreadRequests &
  HookThreadRequests;
