// How much room a summary and its request get, and whom to ask.
import type { Config } from "../../config/config.ts";
import { isOpaqueSummary } from "../../context/compaction/kinds.ts";
import { openThreadModel } from "../open-thread-model.ts";
import type { ThreadParts } from "../thread-parts.ts";
import type { TurnContext } from "../turn-context.ts";
import type { Summary } from "./state.ts";
import { summarise } from "./summarise.ts";

const MAX_REQUEST_TOKENS = 20_000;
const MAX_REMOTE_REQUEST_TOKENS = 64_000;
const MIN_ROOM = 4000;
/** For the question and the answer. */
const MAX_SUMMARY_RESERVE = 4000;
/** What is left of a history that has overflowed, when the server has not said by how much. */
const AFTER_OVERFLOW = 0.75;

/** In tokens. All of it shrinks with the window. */
export interface Room {
  readonly requests: number;
  readonly summary: number;
  readonly fact: number;
  readonly hasOverflowed: boolean;
}

export function roomOf({ window, history, settings }: ThreadParts, hasOverflowed: boolean): Room {
  // After an overflow the real window is no larger than what was sent, whatever the catalog says.
  const limit = Math.min(Math.max(window.limit - window.overhead, MIN_ROOM), window.usable);
  const room = hasOverflowed ? Math.min(limit, history.tokens) : limit;
  const most = settings.current.config.compaction.isRemote ? MAX_REMOTE_REQUEST_TOKENS : MAX_REQUEST_TOKENS;
  const share = (part: number): number => Math.ceil(room / part);
  return { requests: Math.min(share(4), most), summary: share(5), fact: share(16), hasOverflowed };
}

export interface SummaryOptions {
  /** The model to ask, over a connection of its own, in place of the thread's. */
  readonly other?: Config["model"];
  readonly dropsOpaque?: true;
  readonly isInBackground?: true;
}

export async function summaryFrom(turn: TurnContext, room: Room, options: SummaryOptions): Promise<Summary> {
  const { parts, recorder, signal, featureTurn } = turn;
  const { threadId, instructions, window, errand } = parts;
  const settings = parts.settings.current;
  const { config, rig } = settings;
  const { other, dropsOpaque, isInBackground = false } = options;
  const history = parts.history.entries.filter((entry) => !(dropsOpaque && isOpaqueSummary(entry)));
  const { tokens } = parts.history;
  const { used } = window;

  const isSameModel = other === undefined || other === config.model;
  const tools = isSameModel ? (await parts.toolbox.forStep(settings, featureTurn)).specs : [];
  const model = other ? (await openThreadModel(other, parts.env, rig.confinement)).model : settings.model;
  const size = model.info.contextWindow;
  const fits = model.info.isWindowGuessed ? 1 : (size - Math.min(MAX_SUMMARY_RESERVE, size / 8)) / used;
  const share = Math.min(fits, room.hasOverflowed ? AFTER_OVERFLOW : 1);
  try {
    return await summarise({
      model,
      request: { threadId, instructions, history, tools, errand },
      historyLimit: Math.floor(tokens * share),
      summaryLimit: room.summary,
      isRemote: isSameModel && config.compaction.isRemote && !config.model.embedded,
      prompt: config.compaction.prompt,
      recorder,
      signal,
      async announce() {
        const request = { model: model.info.slug, isInBackground };
        const asker = { ...featureTurn, report: recorder, signal };
        const listeners = await Promise.all(
          parts.features.map((each) => each.onSummaryRequest?.(request, asker)),
        );
        return (end) => Promise.allSettled(listeners.map(async (listener) => listener?.(end)));
      },
    });
  } finally {
    if (other) model.close();
  }
}
