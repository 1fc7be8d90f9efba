import type * as v from "valibot";
import type { Config } from "../../config/config.ts";
import {
  featureTable,
  filledText,
  flag,
  orIgnored,
  readSettings,
  table,
  text,
  wholeNumber,
} from "../../config/schema.ts";
import type { ModelInfo } from "../../model/model.ts";

/** In such a window the tools would crowd out the work, and such a model delegates badly. */
const SMALL_WINDOW = 32_768;

const schema = table(() => ({
  agents: table(() => ({
    enabled: flag,
    // The engine acts on it.
    interrupt_message: orIgnored(flag),
    max_depth: wholeNumber(1),
    max_threads: wholeNumber(1),
    max_concurrent_threads_per_session: wholeNumber(1),
    job_max_runtime_seconds: wholeNumber(1),
    default_subagent_model: filledText,
    default_subagent_reasoning_effort: text,
  })),
  features: table(() => ({
    multi_agent: flag,
    collab: flag,
    multi_agent_v2: featureTable(() => ({
      max_concurrent_threads_per_session: wholeNumber(1),
      min_wait_timeout_ms: wholeNumber(0),
      max_wait_timeout_ms: wholeNumber(0),
      default_wait_timeout_ms: wholeNumber(0),
    })),
    agent_message_board: flag,
    defer_mailbox_preemption: flag,
    wake_on_agent_messages: flag,
  })),
}));

export type AgentSettings = v.InferOutput<typeof schema>;

/** The two sets of tools that models know from Codex. */
export type Face = "v1" | "v2";

export function readAgentSettings({ layers }: Config): AgentSettings {
  return readSettings(schema, layers);
}

/** Undefined if the model gets no agent tools. */
export function faceFor({ agents, features }: AgentSettings, model: ModelInfo): Face | undefined {
  const wantsV2 = features?.multi_agent_v2?.enabled;
  const isAskedFor = agents?.enabled ?? (wantsV2 || (features?.multi_agent ?? features?.collab));
  const suitsModel = model.agentTools !== "disabled" && model.contextWindow > SMALL_WINDOW;
  if (!(isAskedFor ?? suitsModel)) return undefined;
  const knowsV2 = model.agentTools === "v2" || (model.agentTools !== "v1" && model.codeMode);
  return (wantsV2 ?? knowsV2) ? "v2" : "v1";
}

export function maxDepth({ agents }: AgentSettings): number {
  return agents?.max_depth ?? 1;
}

/** How many children may be in memory. V2's limit counts the root too. */
export function capacity({ agents, features }: AgentSettings, face: Face | undefined): number {
  const given = agents?.max_concurrent_threads_per_session ?? agents?.max_threads;
  if (face !== "v2") return given ?? 6;
  return (features?.multi_agent_v2?.max_concurrent_threads_per_session ?? given ?? 4) - 1;
}
