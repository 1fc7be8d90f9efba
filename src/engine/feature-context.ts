// What a feature may see of its thread, and do with it.
import type { Config } from "../config/config.ts";
import type { Errand } from "../model/model.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import type { ThreadHandle } from "../protocol/thread-handle.ts";
import type { Budget } from "./budget.ts";
import type { Feature, FeatureContext, FeatureTurn } from "./feature.ts";
import type { Host } from "./host.ts";
import { openThreadModel } from "./open-thread-model.ts";
import type { Thread } from "./thread.ts";
import type { ThreadParts } from "./thread-parts.ts";

/** What a thread gets from whoever opens it. */
export interface Lineage {
  /** Once it aborts, no new turn starts. */
  readonly drain?: AbortSignal;
  /** Its parent's. */
  readonly budget?: Budget;
  /** Set where its questions go to another thread's front end. */
  readonly asking?: Pick<ThreadParts, "approvals" | "inquiries">;
  readonly history?: readonly HistoryEntry[];
  readonly errand?: Errand;
}

type OpenThread = (
  host: Host,
  config: Config,
  request: ThreadRequest,
  lineage: Lineage,
) => Promise<ThreadHandle>;

const SIDE_THREAD: ThreadRequest = {
  start: { type: "new" },
  ephemeral: true,
  isAttended: false,
  source: "feature",
};

export function featureContext(
  host: Host,
  parts: ThreadParts,
  thread: Thread,
  openThread: OpenThread,
): FeatureContext {
  const { threadId, request, env, settings, recorder, history, window, budget, journal } = parts;
  return {
    threadId,
    request,
    path: journal?.path,
    env,
    distFolder: host.installation.distFolder,
    commons: host.installation.commons,
    get config() {
      return settings.current.config;
    },
    get model() {
      return settings.current.model.info;
    },
    get environment() {
      return settings.current.rig.sites[0].environment;
    },
    get confinement() {
      return settings.current.rig.sites[0].confinement;
    },
    get sites() {
      return settings.current.rig.sites;
    },
    saved: parts.saved,
    report: { decide: (ruling) => void recorder.decide(ruling), warn: (message) => recorder.warn(message) },
    history: () => history.entries,
    turnIds: () => recorder.turnIds,
    thread,
    post: (mail) => void thread.submit({ type: "mail", mail }),
    mailArrival(until) {
      const arrival = new AbortController();
      for (const feature of parts.features) void feature.untilMail?.(until)?.then(() => arrival.abort());
      return arrival.signal;
    },
    emit: (event) => recorder.send(event),
    readState: (key) => recorder.readState(key),
    saveState: (key, value) => recorder.saveState(key, value),
    tokensLeft: () => Math.max(window.limit - window.used, 0),
    startFreshWindow() {
      window.wantsFresh = true;
    },
    spend: (usage) => budget.spend(usage),
    countUsage: (usage) => thread.latestTurn?.context.recorder.countUsage(usage, "side"),
    openSideThread(config, turn) {
      const errand = { kind: turn ? "review" : "approval", parentThreadId: threadId } as const;
      const features = turn ? guardsOf(parts, turn) : [];
      return openThread({ ...host, features }, config, SIDE_THREAD, { budget, errand });
    },
    async openChild({ name, config, request, feature, history }) {
      const link = new (await import("./parent-link.ts")).ParentLink(parts, thread, name);
      const features = [link.feature, feature, ...host.features];
      // It gets no drain, since it only finishes work that was let in.
      return openThread({ ...host, features }, config, request, { budget, history, asking: link.asking });
    },
    openModel: async (config) => (await openThreadModel(config, env, settings.current.rig.confinement)).model,
  };
}

function guardsOf({ features }: ThreadParts, turn: FeatureTurn): Feature[] {
  return features.map((feature) => (side) => feature.guardSideThread?.(side, turn) ?? {});
}
