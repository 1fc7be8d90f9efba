// The headers by which a Responses server routes a thread's requests, and shapes its answers.
import type { ProviderConfig } from "../../config/config.ts";
import type { Errand, ModelRequest } from "../model.ts";

const ERRAND_NAMES: Readonly<Record<Errand["kind"], string>> = {
  agent: "collab_spawn",
  review: "review",
  approval: "guardian",
  memory: "memory_consolidation",
};

/** OpenAI's server compacts a thread if asked, and does not repeat what Tiro has sent or never reads. */
const FOR_OPENAI = {
  "x-codex-beta-features": "remote_compaction_v2",
  "x-codex-exclude": "tools,usage.attribution",
  "x-codex-exclude-stream-fields": "delta.sequence_number,reasoning.added.encrypted_content",
};

export function routingHeaders({ kind }: ProviderConfig, { errand }: ModelRequest): Record<string, string> {
  return {
    ...(kind === "openai" && FOR_OPENAI),
    ...(errand && { "x-openai-subagent": ERRAND_NAMES[errand.kind] }),
    ...(errand?.parentThreadId && { "x-codex-parent-thread-id": errand.parentThreadId }),
    ...(errand?.rootThreadId && { "session-id": errand.rootThreadId }),
  };
}
