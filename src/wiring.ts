// The one place that wires the engine and its features together, for the command and the library alike.
import { Engine } from "./engine/engine.ts";
import type { Host } from "./engine/host.ts";
import { agentsFeature } from "./features/agents/feature.ts";
import { checkpointRequests, checkpointsFeature } from "./features/checkpoints/feature.ts";
import { clientToolsFeature } from "./features/client-tools/feature.ts";
import { clockFeature } from "./features/clock/feature.ts";
import { codeModeFeature } from "./features/code-mode/feature.ts";
import { editToolsFeature } from "./features/edit-tools/feature.ts";
import { feedbackFeature, feedbackRequests } from "./features/feedback/feature.ts";
import { goalsFeature, goalsRequests } from "./features/goals/feature.ts";
import { hooksFeature, hooksRequests, notifyFeature } from "./features/hooks/feature.ts";
import { imageGenerationFeature } from "./features/image-generation/feature.ts";
import { imagesFeature } from "./features/images/feature.ts";
import { importRequests } from "./features/import/feature.ts";
import { mcpFeature, mcpRequests } from "./features/mcp/feature.ts";
import { memoryFeature, memoryRequests } from "./features/memory/feature.ts";
import { messagesFeature } from "./features/messages/feature.ts";
import { patchRecoveryFeature } from "./features/patch-recovery/feature.ts";
import { planFeature } from "./features/plan/feature.ts";
import { loadPlugins, pluginRequests, pluginsFeature } from "./features/plugins/feature.ts";
import { reviewFeature } from "./features/review/feature.ts";
import { reviewerFeature } from "./features/reviewer/feature.ts";
import { skillsFeature, skillsRequests } from "./features/skills/feature.ts";
import { telemetryFeature } from "./features/telemetry/feature.ts";
import { threadNamesFeature } from "./features/thread-names/feature.ts";
import { todoFeature } from "./features/todo/todo.ts";
import { toolSearchFeature } from "./features/tool-search/feature.ts";
import { voiceFeature } from "./features/voice/feature.ts";
import { webSearchFeature } from "./features/web-search/feature.ts";
import { windowToolsFeature } from "./features/window-tools/feature.ts";

export function createEngine(env: Host["env"], distFolder: string): Engine {
  const skillRoots = new Set<string>();
  return new Engine({
    env,
    installation: { distFolder },
    features: [
      patchRecoveryFeature,
      editToolsFeature,
      imagesFeature,
      webSearchFeature,
      imageGenerationFeature,
      todoFeature,
      windowToolsFeature,
      clockFeature,
      messagesFeature,
      reviewerFeature,
      checkpointsFeature,
      clientToolsFeature,
      pluginsFeature,
      skillsFeature(loadPlugins, skillRoots),
      mcpFeature(loadPlugins),
      agentsFeature,
      reviewFeature,
      planFeature,
      goalsFeature,
      memoryFeature,
      voiceFeature,
      feedbackFeature,
      telemetryFeature,
      hooksFeature(loadPlugins),
      notifyFeature,
      toolSearchFeature,
      threadNamesFeature,
    ],
    modelFeatures: [codeModeFeature],
    forgetTurns: async (home, turnIds) =>
      (await import("./features/checkpoints/forget.ts")).forgetCheckpoints(home, turnIds),
    requests: [
      checkpointRequests,
      pluginRequests,
      feedbackRequests,
      memoryRequests,
      goalsRequests,
      skillsRequests(loadPlugins, skillRoots),
      mcpRequests(loadPlugins),
      hooksRequests(loadPlugins),
      importRequests,
    ],
  });
}
