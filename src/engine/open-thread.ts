import { uuidV7 } from "../base/ids.ts";
import type { Config, ProcessEnv } from "../config/config.ts";
import { History } from "../context/history.ts";
import basePrompt from "../context/prompts/base.md";
import type { Installation } from "../environment/local/installation.ts";
import { openLocalEnvironment } from "../environment/local/local-environment.ts";
import { openModel } from "../model/open-model.ts";
import type { ThreadHandle, ThreadInfo } from "../protocol/events.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import { openStoredThread } from "../store/open-thread.ts";
import { SavedOutput } from "../store/saved-output.ts";
import { applyPatchTool } from "../tools/patch/apply-patch-tool.ts";
import { execCommandTool } from "../tools/shell/exec-command.ts";
import { Sessions } from "../tools/shell/sessions.ts";
import { writeStdinTool } from "../tools/shell/write-stdin.ts";
import { Approvals } from "./approvals.ts";
import type { Feature } from "./feature.ts";
import { Recorder } from "./recorder.ts";
import { Thread } from "./thread.ts";
import type { ThreadParts } from "./thread-parts.ts";

/** What the engine is given by the program that hosts it. */
export interface Host {
  readonly env: ProcessEnv;
  readonly installation: Installation;
  readonly features: readonly Feature[];
}

export async function openThread(host: Host, config: Config, request: ThreadRequest): Promise<ThreadHandle> {
  const { env } = host;
  const { model, warnings: modelWarnings } = await openModel(config.model, env);
  const local = openLocalEnvironment(config, env, host.installation);
  const stored = await openStoredThread(
    config,
    request,
    config.instructions.base ?? model.info.instructions ?? basePrompt,
  );

  const sessions = new Sessions();
  // An ephemeral run of a stored thread must not take that thread's saved output with it.
  const saved = new SavedOutput(config.homes.tiro, request.ephemeral ? uuidV7() : stored.id);
  const shell = { threadId: stored.id, config: config.shell, sessions, saved };
  const parts: ThreadParts = {
    threadId: stored.id,
    config,
    env,
    instructions: config.instructions.base ?? stored.instructions,
    history: new History(model.info.toolOutputTokenLimit),
    model,
    environment: local.environment,
    confinement: local.confinement,
    tools: [
      ...(config.tools.shell ? [execCommandTool(shell), writeStdinTool(shell)] : []),
      applyPatchTool,
      ...host.features.flatMap((feature) => feature(config).tools ?? []),
    ],
    sessions,
    approvals: new Approvals(),
  };

  const info = infoOf(parts);
  const recorder = new Recorder(info, parts.history, stored.journal, stored.usage);
  for (const warning of [...config.warnings, ...modelWarnings, ...local.warnings, ...stored.warnings]) {
    recorder.warn(warning);
  }
  if (stored.lastModel !== undefined && stored.lastModel !== info.model) {
    recorder.warn(`This thread last ran on ${stored.lastModel}, and now goes on with ${info.model}.`);
  }
  for (const repair of parts.history.restore(stored.history)) recorder.decide(repair);

  return new Thread(info, parts, recorder, () => {
    if (request.ephemeral) saved.discard();
  });
}

function infoOf({ threadId, config, model }: ThreadParts): ThreadInfo {
  return {
    id: threadId,
    cwd: config.cwd,
    model: model.info.slug,
    modelProvider: config.model.provider.id,
    reasoningEffort: model.info.reasoningEffort ?? null,
    approvalPolicy: config.approvalPolicy,
    sandbox: config.sandboxPolicy,
  };
}
