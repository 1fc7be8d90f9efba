import { uuidV7 } from "../base/ids.ts";
import type { Config, ProcessEnv } from "../config/config.ts";
import { History } from "../context/history.ts";
import basePrompt from "../context/prompts/base.md";
import type { Installation } from "../environment/local/installation.ts";
import { openLocalEnvironment } from "../environment/local/local-environment.ts";
import type { Model } from "../model/model.ts";
import { Gate } from "../permissions/gate.ts";
import { ThreadRules } from "../permissions/thread-rules.ts";
import type { ThreadHandle, ThreadInfo } from "../protocol/events.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import { openStoredThread } from "../store/open-thread.ts";
import { SavedOutput } from "../store/saved-output.ts";
import { applyPatchTool } from "../tools/patch/apply-patch-tool.ts";
import { requestPermissionsTool } from "../tools/request-permissions-tool.ts";
import { execCommandTool, type ShellSetup } from "../tools/shell/exec-command.ts";
import { Sessions } from "../tools/shell/sessions.ts";
import { writeStdinTool } from "../tools/shell/write-stdin.ts";
import type { Tool } from "../tools/tool.ts";
import { Approvals } from "./approvals.ts";
import type { Contribution, Feature, FeatureContext } from "./feature.ts";
import { openThreadModel } from "./open-thread-model.ts";
import { Recorder } from "./recorder.ts";
import { Thread } from "./thread.ts";
import type { ThreadParts } from "./thread-parts.ts";

/** What the engine is given by the program that hosts it. */
export interface Host {
  readonly env: ProcessEnv;
  readonly installation: Installation;
  readonly features: readonly Feature[];
  /** The features that some model cannot work without. Side threads get these too. */
  readonly modelFeatures?: readonly Feature[];
}

export async function openThread(host: Host, config: Config, request: ThreadRequest): Promise<ThreadHandle> {
  // Whatever can fail comes before the store, so that a thread which cannot run leaves nothing behind.
  const rules = await ThreadRules.load(config);
  const local = openLocalEnvironment(config, host.env, host.installation);
  const { model, warnings: modelWarnings } = await openThreadModel(config.model, host.env, local.confinement);
  const history = new History(model.info.toolOutputTokenLimit);
  const features = await Promise.all(
    [...host.features, ...(host.modelFeatures ?? [])].map((feature) =>
      feature(featureContext(host, config, model, history, local.confinement)),
    ),
  );
  const stored = await openStoredThread(
    config,
    request,
    config.instructions.base ?? model.info.instructions ?? basePrompt,
  );

  const info = infoOf(stored.id, config, model);
  const recorder = new Recorder(info, history, stored.journal, stored.usage);
  for (const warning of [...config.warnings, ...modelWarnings, ...local.warnings, ...stored.warnings])
    recorder.warn(warning);
  const idleRule = rules.current.networkRules.find(({ decision }) => decision !== "allow");
  if (idleRule && (local.confinement?.network ?? "open") === "open") {
    recorder.warn(
      `${idleRule.source}: network rules have no effect, because commands do not go through the proxy.`,
    );
  }
  if (stored.lastModel !== undefined && stored.lastModel !== info.model) {
    recorder.warn(`This thread last ran on ${stored.lastModel}, and now goes on with ${info.model}.`);
    const { announceSwitch } = await import("./model-switch.ts");
    features.push(announceSwitch(stored.lastModel, info.model, recorder));
  }
  for (const repair of history.restore(stored.history)) recorder.decide(repair);

  const { environment, confinement } = local;
  const sessions = new Sessions();
  // An ephemeral run of a stored thread must not take that thread's saved output with it.
  const saved = new SavedOutput(config.homes.tiro, request.ephemeral ? uuidV7() : stored.id);
  const parts: ThreadParts = {
    threadId: stored.id,
    config,
    env: host.env,
    instructions: config.instructions.base ?? stored.instructions,
    history,
    model,
    environment,
    gate: new Gate({
      config,
      environment,
      confinement,
      rules,
      reviewer: features.find(({ reviewer }) => reviewer)?.reviewer,
      isAttended: request.isAttended,
      decideBetweenTurns: (ruling) => recorder.decide(ruling),
    }),
    ...toolsOf(builtInTools({ threadId: stored.id, config, sessions, saved }), features),
    sessions,
    approvals: request.isAttended ? new Approvals() : undefined,
    features,
  };
  return new Thread(info, parts, recorder, () => {
    if (request.ephemeral) saved.discard();
  });
}

const SIDE_THREAD: ThreadRequest = {
  start: { type: "new" },
  ephemeral: true,
  isAttended: false,
  source: "feature",
  threadSource: undefined,
};

function featureContext(
  host: Host,
  config: Config,
  model: Model,
  history: History,
  confinement: Confinement | undefined,
): FeatureContext {
  return {
    config,
    model: model.info,
    distFolder: host.installation.distFolder,
    history: () => history.entries,
    openSideThread: (sideConfig) => openThread({ ...host, features: [] }, sideConfig, SIDE_THREAD),
    openModel: async (modelConfig) => (await openThreadModel(modelConfig, host.env, confinement)).model,
  };
}

function toolsOf(
  builtIn: readonly Tool[],
  features: readonly Contribution[],
): Pick<ThreadParts, "tools" | "declaredTools"> {
  const plain = [...builtIn, ...features.flatMap(({ tools }) => tools ?? [])];
  const declaredTools = features.find(({ wrapTools }) => wrapTools)?.wrapTools?.(plain) ?? plain;
  return { tools: [...new Set([...declaredTools, ...plain])], declaredTools };
}

function builtInTools(shell: ShellSetup): Tool[] {
  const { tools, permissions } = shell.config;
  return [
    ...(tools.shell ? [execCommandTool(shell), writeStdinTool(shell)] : []),
    applyPatchTool,
    ...(permissions.requestPermissionsTool ? [requestPermissionsTool] : []),
  ];
}

function infoOf(id: string, config: Config, model: Model): ThreadInfo {
  return {
    id,
    cwd: config.cwd,
    model: model.info.slug,
    modelProvider: config.model.provider.id,
    reasoningEffort: model.info.reasoningEffort ?? null,
    approvalPolicy: config.approvalPolicy,
    sandbox: config.sandboxPolicy,
  };
}
