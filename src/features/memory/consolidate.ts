// The second phase: an agent merges the chosen memories and the notes, on a copy that is swapped in if it is valid.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../../base/errors.ts";
import { runAgent } from "./agent.ts";
import { isConsolidated, type Manifest, NOTES, threadPath } from "./folder.ts";
import type { Run } from "./run.ts";
import { pick, readTree, type Tree, writeTree } from "./tree.ts";
import { acceptResult } from "./validate.ts";

/** What one consolidation starts from. */
interface Plan {
  readonly before: Tree;
  readonly sources: Tree;
  readonly manifest: Manifest;
  readonly changed: readonly string[];
  readonly removed: readonly string[];
}

export async function consolidate(run: Run): Promise<void> {
  const { folder } = run.memory;
  const claim = await folder.claim("consolidating");
  if (!claim) return run.record("skipped", "consolidation", "another run is at it");
  try {
    const plan = await folder.change(() => stage(run));
    if (!plan) return;
    const result = plan.sources.size > 0 ? await rewrite(run, plan) : new Map<string, string>();
    await folder.change(() => publish(run, plan, result));
    for (const path of plan.removed) run.record("dropped", path, "it is gone, unused or ranks too low");
    if (plan.sources.size > 0) run.record("consolidated", folder.path, `sources: ${plan.sources.size}`);
  } finally {
    try {
      folder.removeStage();
    } finally {
      claim.release();
    }
  }
}

/** The memories that were made or used lately: the most used first, and then the most recent. */
function chooseThreads({ memory: { ledger }, settings }: Run): Tree {
  const ranked = ledger
    .records()
    .flatMap(({ threadId, memory, extractedAt, sourceUpdatedAt }) => {
      const uses = ledger.uses(threadId);
      const lastUse = uses.at(-1) ?? 0;
      const isFresh = Date.now() - Math.max(extractedAt, lastUse) <= settings.maxUnusedMs;
      const recency = Math.max(sourceUpdatedAt, lastUse);
      return memory && isFresh ? [{ threadId, memory, count: uses.length, recency }] : [];
    })
    .sort((a, b) => b.count - a.count || b.recency - a.recency);
  const chosen = ranked.slice(0, settings.maxConsolidated);
  return new Map(chosen.map(({ threadId, memory }) => [threadPath(threadId), memory.markdown]));
}

/** Writes the agent's copy. Undefined if nothing has changed. */
function stage(run: Run): Plan | undefined {
  const { folder } = run.memory;
  const layout = run.settings.version;
  const before = folder.files();
  const notes = pick(before, (path) => path.startsWith(NOTES));
  const sources: Tree = new Map([...chooseThreads(run), ...notes]);
  const hashes = Object.fromEntries([...sources].map(([path, text]) => [path, hashOf(text)]));

  const last = folder.manifest();
  // The user may have deleted the summary, or chosen another layout.
  const isCurrent = last?.layout === layout && folder.summary() !== undefined;
  const changed = [...sources.keys()].filter((path) => !isCurrent || last.sources[path] !== hashes[path]);
  const removed = Object.keys(last?.sources ?? {}).filter((path) => !sources.has(path));
  if (changed.length === 0 && removed.length === 0) return undefined;

  const withdrawn = removed.map((path) => [`removed/${path}`, before.get(path) ?? ""] as const);
  const copy = [...pick(before, isConsolidated), ...sources, ...withdrawn];
  folder.removeStage();
  // The user may have written in these files.
  writeTree(folder.stagePath, new Map(copy.map(([path, text]) => [path, run.redact(text)])));
  const formerSources = sources.size > 0 ? [...new Set([...(last?.formerSources ?? []), ...removed])] : [];
  return { before, sources, changed, removed, manifest: { layout, sources: hashes, formerSources } };
}

async function rewrite(run: Run, { changed, removed }: Plan): Promise<Tree> {
  const lines = [
    ...changed.map((path) => `new or changed: ${path}`),
    ...removed.map((path) => `removed: removed/${path}`),
  ];
  await runAgent(run, `Bring the memory up to date with these sources.\n${lines.join("\n")}`);
  return acceptResult(readTree(run.memory.folder.stagePath), run.settings.version, run.redact);
}

function publish({ memory: { folder, ledger } }: Run, plan: Plan, result: Tree): void {
  const now = folder.files();
  const isStillThere = (path: string): boolean =>
    path.startsWith(NOTES) ? now.has(path) : ledger.record(basename(path, ".md")) !== undefined;
  const isUntouched = isDeepStrictEqual(pick(now, isConsolidated), pick(plan.before, isConsolidated));
  if (!isUntouched || ![...plan.sources.keys()].every(isStillThere))
    throw new TiroError("the memory was edited or forgotten meanwhile, so the agent's result was set aside");

  const threads = pick(plan.sources, (path) => !path.startsWith(NOTES));
  folder.replace(new Map([...threads, ...result]), plan.manifest);
}

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
