import { uuidV7 } from "../base/ids.ts";
import type { Config } from "../config/config.ts";
import { History } from "../context/history.ts";
import { ownInstructions } from "../context/own-instructions.ts";
import basePrompt from "../context/prompts/base.md";
import { UserInstructions } from "../context/user-instructions.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import type { ThreadHandle } from "../protocol/thread-handle.ts";
import { type ClaimedThread, claimThread } from "../store/open-thread.ts";
import { SavedOutput } from "../store/saved-output.ts";
import { Sessions } from "../tools/shell/sessions.ts";
import { checkClientText } from "./admission.ts";
import { OpenApprovals } from "./approvals.ts";
import { Budget } from "./budget.ts";
import { carriedOver, formerModel } from "./carried-over.ts";
import { ContextWindow } from "./context-window.ts";
import type { Contribution } from "./feature.ts";
import { featureContext, type Lineage } from "./feature-context.ts";
import type { Host } from "./host.ts";
import { OpenInquiries } from "./inquiries.ts";
import { withLateResults } from "./late-results.ts";
import { Recorder } from "./recorder.ts";
import type { Attendance } from "./rig.ts";
import { Settings } from "./settings.ts";
import { infoOf, noteSwitch } from "./settings-switch.ts";
import { storeEnvironments, withStoredEnvironments } from "./site.ts";
import { Thread } from "./thread.ts";
import type { ThreadParts } from "./thread-parts.ts";
import { Toolbox } from "./toolbox.ts";
import { warmUp } from "./warm-up.ts";

export async function openThread(
  host: Host,
  given: Config,
  request: ThreadRequest,
  lineage: Lineage,
): Promise<ThreadHandle> {
  checkClientText("The thread's instructions", request.instructions ?? "");
  const claimed = await claimThread(given.homes, request);
  const features: Contribution[] = [];
  let settings: Settings | undefined;
  let parts: ThreadParts | undefined;
  try {
    const { lastTurn } = claimed.state;
    const placed = withStoredEnvironments(given, claimed.state.featureState);
    const asked = lastTurn ? carriedOver(placed, lastTurn, request) : placed;
    const fallback = request.mayReplaceModel ? await import("./default-model.ts") : undefined;
    const config = fallback ? await fallback.withListedModel(asked, host.env) : asked;
    const decideBetweenTurns: Attendance["decideBetweenTurns"] = (ruling) =>
      void parts?.recorder.decide(ruling);
    settings = await Settings.open(host, config, { ...attendanceOf(request, features), decideBetweenTurns });
    parts = await assemble({ host, claimed, settings, request, features }, lineage);
    fallback?.noteReplacement(asked, config, parts.recorder);
  } catch (error) {
    await settings?.close();
    claimed.release();
    throw error;
  }

  const thread = new Thread(parts, lineage.drain);
  try {
    const context = featureContext(host, parts, thread, openThread);
    for (const feature of [...host.features, ...(host.modelFeatures ?? [])])
      features.push(await feature(context));
  } catch (error) {
    thread.submit({ type: "shutdown" });
    for await (const _event of thread.events);
    throw error;
  }
  void warmUp(parts);
  return thread;
}

function attendanceOf(
  request: ThreadRequest,
  features: readonly Contribution[],
): Omit<Attendance, "decideBetweenTurns"> {
  return {
    isAttended: request.isAttended,
    reviewer: {
      async review(...question) {
        const reviewer = features.find((feature) => feature.reviewer)?.reviewer;
        return reviewer?.review(...question) ?? { outcome: "failed", reason: "this thread has no reviewer" };
      },
    },
  };
}

function errandOf({ agent }: ThreadRequest): ThreadParts["errand"] {
  return agent && { kind: "agent", parentThreadId: agent.parentThreadId, rootThreadId: agent.rootThreadId };
}

interface Makings {
  readonly host: Host;
  readonly claimed: ClaimedThread;
  readonly settings: Settings;
  readonly request: ThreadRequest;
  readonly features: readonly Contribution[];
}

async function assemble(makings: Makings, lineage: Lineage): Promise<ThreadParts> {
  const { host, claimed, settings, request, features } = makings;
  const { config, model, warnings } = settings.current;
  const { id: threadId, state } = claimed;
  const original =
    claimed.instructions ?? config.instructions.base ?? ownInstructions(config, model.info) ?? basePrompt;
  const instructions = config.instructions.base ?? original;
  // The last thing that can fail, so that a thread which cannot run leaves nothing behind.
  const journal = await claimed.openJournal(config, original);

  const history = new History(model.info.toolOutputTokenLimit);
  const window = new ContextWindow(history, settings, instructions);
  const budget = lineage.budget ?? new Budget(config.budget);
  const info: ThreadParts["info"] = (of = settings.upcoming) => infoOf(threadId, journal?.path, of);
  const recorder = new Recorder({
    history,
    window,
    budget,
    journal,
    features,
    info: () => info(settings.current),
  });
  const sessions = new Sessions();
  // An ephemeral run of a stored thread must not take that thread's saved output with it.
  const saved = new SavedOutput(config.homes.tiro, request.ephemeral ? uuidV7() : threadId);
  const parts: ThreadParts = {
    threadId,
    info,
    request,
    errand: lineage.errand ?? errandOf(request),
    env: host.env,
    instructions,
    userInstructions: new UserInstructions(),
    settings,
    history,
    window,
    compaction: {},
    budget,
    journal,
    recorder,
    toolbox: new Toolbox({ threadId, sessions, saved }, features),
    sessions,
    saved,
    approvals: request.isAttended ? new OpenApprovals() : undefined,
    inquiries: new OpenInquiries(request.isAttended),
    ...lineage.asking,
    features,
    mailbox: [],
    clientContext: new Map(),
  };

  for (const warning of [...warnings, ...claimed.warnings]) recorder.warn(warning);
  recorder.restore(await withLateResults(state, journal));
  for (const entry of lineage.history ?? []) recorder.record(entry);
  storeEnvironments(config, recorder);
  const last = state.lastTurn;
  const provider = config.model.provider.id;
  if (last?.model && (last.model !== model.info.slug || (last.provider ?? provider) !== provider)) {
    recorder.warn(`This thread last ran on ${last.model}, and now goes on with ${model.info.slug}.`);
    noteSwitch(parts, formerModel(last.model, last.provider, config), recorder);
  }
  return parts;
}
