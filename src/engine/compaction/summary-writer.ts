// Only its writer and its kin can read a provider's summary, and a resume or a rewind can bring one to another model.
import * as v from "valibot";
import { isOpaqueSummary } from "../../context/compaction/kinds.ts";
import { findEntry } from "../../model/catalog/catalog.ts";
import { formerModel } from "../carried-over.ts";
import type { StepSettings } from "../settings.ts";
import type { ThreadParts } from "../thread-parts.ts";
import type { FormerModel } from "./state.ts";

const KEY = "summaryWriter";
const Writer = v.object({ model: v.string(), provider: v.string() });

export function storeSummaryWriter({ recorder, settings }: ThreadParts): void {
  const { model, config } = settings.current;
  recorder.saveState(KEY, { model: model.info.slug, provider: config.model.provider.id });
}

/** The model that must hand the history over, if it is not the thread's own. */
export function formerOf({ recorder, settings, history, compaction }: ThreadParts): FormerModel | undefined {
  const writer = recorder.readState(KEY);
  if (!v.is(Writer, writer) || !history.entries.some(isOpaqueSummary)) return compaction.former;
  const { model, config } = settings.current;
  if (writer.model === model.info.slug && writer.provider === config.model.provider.id) return undefined;
  if (writer.model === compaction.former?.slug || isKin(writer, settings.current)) return compaction.former;
  return formerModel(writer.model, writer.provider, config);
}

/** For a thread that has a former model. */
export function hasUnreadableSummary({ recorder, settings, history, compaction }: ThreadParts): boolean {
  const { former } = compaction;
  if (!former || !history.entries.some(isOpaqueSummary)) return false;
  const writer = recorder.readState(KEY);
  return !isKin(
    v.is(Writer, writer) ? writer : { model: former.slug, provider: former.provider },
    settings.current,
  );
}

function isKin(writer: v.InferOutput<typeof Writer>, { model, config }: StepSettings): boolean {
  const { slug, catalog = [] } = model.info;
  const hash = findEntry(catalog, slug)?.compactionHash;
  const isSameProvider = writer.provider === config.model.provider.id;
  return isSameProvider && hash !== undefined && hash === findEntry(catalog, writer.model)?.compactionHash;
}
