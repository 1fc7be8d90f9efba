// The first phase: a model reads each new thread, and says what is worth keeping.
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import { openThreadModel } from "../../engine/open-thread-model.ts";
import { type Model, ModelError, type ModelRequest } from "../../model/model.ts";
import { textMessage, textOf } from "../../protocol/history.ts";
import { readThread } from "../../store/read-thread.ts";
import type { Head } from "../../store/rollout-head.ts";
import { openThreadIds } from "../../store/thread-lock.ts";
import { isUnread, markOf, unreadThreads } from "./candidates.ts";
import instructions from "./extract.md";
import type { ThreadRecord } from "./ledger.ts";
import { type Mark, objectionToSending, type Place, placeOf } from "./mark.ts";
import { modelNamed, type Run } from "./run.ts";
import { transcriptOf } from "./transcript.ts";

const MAX_TRANSCRIPT_TOKENS = 60_000;
const MAX_MEMORY_TOKENS = 4000;
const FIELDS = ["raw_memory", "rollout_summary", "rollout_slug"];
const OUTPUT_SCHEMA = {
  type: "object",
  properties: Object.fromEntries(FIELDS.map((name) => [name, { type: "string" }])),
  required: FIELDS,
  additionalProperties: false,
};
const trimmed = v.pipe(v.string(), v.trim());
const AnswerSchema = v.pipe(
  trimmed,
  // Servers that ignore the schema let the model wrap its answer in a code fence.
  v.transform((text) => text.replace(/^```(?:json)?|```$/g, "")),
  v.parseJson(),
  v.object({ raw_memory: trimmed, rollout_summary: trimmed, rollout_slug: v.nullish(trimmed) }),
);

export async function extractThreads(run: Run): Promise<void> {
  const threads = unreadThreads(run);
  if (threads.length === 0) return;
  const config = await modelNamed(run, run.settings.extractModel);
  const target = placeOf(config.provider);
  let room = run.job.all ? threads.length : run.settings.maxThreadsPerRun;
  let model: Model | undefined;
  try {
    for (const head of threads) {
      const mark = admit(run, head, target, room);
      if (!mark) continue;
      model ??= (await openThreadModel(config, run.host.env, run.confinement)).model;
      if (await extractIfClaimed(run, model, head, mark)) room--;
    }
  } finally {
    model?.close();
  }
}

/** The thread's mark, if it may be read now. */
function admit(run: Run, head: Head, target: Place, room: number): Mark | undefined {
  let mark: Mark | undefined;
  try {
    mark = markOf(run, head);
  } catch (error) {
    run.record("skipped", head.id, describeError(error));
  }
  // A fork that has had no turn of its own is not in its lineage yet.
  if (!mark?.lineage.includes(head.id) || run.memory.ledger.isExcluded(mark.lineage)) return undefined;
  const objection =
    objectionToReading(run, head, mark) ??
    objectionToSending(mark.places, target, run.settings.extractModel !== undefined) ??
    (room > 0 ? undefined : "the run has read as many threads as max_rollouts_per_startup allows");
  if (objection === undefined) return mark;
  run.record("skipped", head.id, objection);
  return undefined;
}

function objectionToReading({ config, settings, job }: Run, head: Head, mark: Mark): string | undefined {
  if (settings.excludesTainted && mark.taint) return `${mark.taint} brought in outside content`;
  if (openThreadIds(config.homes.tiro).has(head.id)) return "it is open";
  if (!job.all && Date.now() - head.updatedAt < settings.minIdleMs)
    return "it has not been idle for min_rollout_idle_hours; `tiro memory run --all` reads it now";
  return undefined;
}

/** Returns whether the model was asked. */
async function extractIfClaimed(run: Run, model: Model, head: Head, mark: Mark): Promise<boolean> {
  const claim = await run.memory.folder.claim(head.id);
  if (!claim) run.record("skipped", head.id, "another run has claimed it");
  try {
    // Another run may have finished with it meanwhile.
    if (!claim || !isUnread(run, head)) return false;
    await extract(run, model, head, mark);
    return true;
  } finally {
    claim?.release();
  }
}

async function extract(run: Run, model: Model, head: Head, mark: Mark): Promise<void> {
  const { folder, ledger } = run.memory;
  const { id: threadId } = head;
  const base = { threadId, lineage: mark.lineage, isTainted: mark.taint !== null };
  // The user may have forgotten the thread while the model was reading it.
  const save = (record: () => ThreadRecord): Promise<unknown> =>
    folder.change(() => ledger.isExcluded(mark.lineage) || ledger.save(record()));
  try {
    const memory = memoryOf(run, head, await ask(run, model, head));
    await save(() => ({
      ...base,
      sourceUpdatedAt: head.updatedAt,
      extractedAt: Date.now(),
      failures: 0,
      memory,
    }));
    if (memory) run.record("extracted", threadId, "the model found something to keep");
    else run.record("empty", threadId, "the model found nothing to keep");
  } catch (error) {
    if (run.signal.aborted || isProviderTrouble(error)) throw error;
    await save(() => {
      const earlier = ledger.record(threadId) ?? {
        sourceUpdatedAt: 0,
        extractedAt: 0,
        failures: 0,
        memory: null,
      };
      return { ...base, ...earlier, failures: earlier.failures + 1 };
    });
    run.record("failed", threadId, describeError(error));
  }
}

/** It would meet every other thread too, so it ends the phase and does not count against this one. */
function isProviderTrouble(error: unknown): boolean {
  if (!(error instanceof ModelError)) return false;
  const { failure, status } = error;
  if (failure.kind === "rejected") return failure.isQuotaSpent ?? status !== 400;
  return failure.kind === "throttled" || failure.kind === "unavailable";
}

async function ask(run: Run, model: Model, head: Head): Promise<string> {
  const tokenLimit = Math.min(MAX_TRANSCRIPT_TOKENS, Math.floor(model.info.contextWindow / 2));
  const transcript = transcriptOf(readThread(run.config.homes, head), run.redact, tokenLimit);
  const history = [textMessage("user", transcript)];
  const question = { instructions, history, tools: [], outputSchema: OUTPUT_SCHEMA };
  const request: ModelRequest = { ...question, threadId: uuidV7(), errand: { kind: "memory" } };
  let answer = "";
  for await (const event of model.stream(request, run.signal))
    if (event.type === "entry" && event.entry.type === "message") answer = textOf(event.entry.content, "");
  return answer;
}

function memoryOf({ redact }: Run, head: Head, answer: string): ThreadRecord["memory"] {
  const parsed = v.safeParse(AnswerSchema, answer);
  if (!parsed.success) throw new TiroError("the model's answer was not the JSON that it was asked for");
  const { raw_memory: memory, rollout_summary: summary, rollout_slug: slug } = parsed.output;
  if (memory === "" || summary === "") return null;
  const title = redact(slug || "untitled")
    .replace(/\s+/g, " ")
    .slice(0, 80);
  const facts = `thread_id: ${head.id}\nupdated_at: ${new Date(head.updatedAt).toISOString()}\ncwd: ${head.cwd}`;
  const markdown = redact(`# ${title}\n\n${facts}\n\n${summary}\n\n${memory}\n`);
  return { title, markdown: truncateMiddle(markdown, MAX_MEMORY_TOKENS) };
}
