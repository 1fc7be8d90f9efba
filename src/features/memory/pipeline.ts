// One run: drop what may no longer be kept, read new threads, and consolidate.
import { describeError, TiroError } from "../../base/errors.ts";
import type { RequestContext } from "../../engine/host.ts";
import { ModelError } from "../../model/model.ts";
import type { MemoryJob, MemoryRun, MemoryStep } from "../../protocol/extensions/memory.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { dropRuledOut } from "./candidates.ts";
import { consolidate } from "./consolidate.ts";
import { extractThreads } from "./extract.ts";
import { Memory, redactorOf } from "./memory.ts";
import type { Outcome, Run } from "./run.ts";
import { memorySettings } from "./settings.ts";
import { isMemoryOn } from "./switch.ts";

const TIME_LIMIT_MINUTES = 15;
const BY_MODEL: readonly Outcome[] = ["extracted", "empty", "consolidated"];

export async function runPipeline(job: MemoryJob, host: RequestContext): Promise<MemoryRun> {
  const steps: MemoryStep[] = [];
  const run = prepare(job, host, steps);
  const { folder, ledger } = run.memory;
  const startedAt = new Date().toISOString();
  await folder.change(() => ledger.saveRun({ startedAt, status: "unfinished", steps: [] }));

  const attempt = async (subject: string, phase: (run: Run) => Promise<void>): Promise<unknown> => {
    try {
      return await phase(run);
    } catch (error) {
      const timedOut = `the run passed its limit of ${TIME_LIMIT_MINUTES} minutes`;
      run.record("failed", subject, run.signal.aborted ? timedOut : describeError(error));
      return error;
    }
  };
  // What may not be kept must be gone before a model is shown the rest.
  if (!(await attempt("review", dropRuledOut))) {
    const error = await attempt("extraction", extractThreads);
    // A provider that is short of capacity is left to the user's own turns.
    const isThrottled = error instanceof ModelError && error.failure.kind === "throttled";
    if (!isThrottled && !run.signal.aborted) await attempt("consolidation", consolidate);
  }

  const status = steps.some(({ outcome }) => outcome === "failed") ? "failed" : "completed";
  await folder.change(() => ledger.saveRun({ startedAt, status, steps }));
  return { startedAt, status, steps };
}

function prepare(job: MemoryJob, host: RequestContext, steps: MemoryStep[]): Run {
  const config = host.readConfig(job.config);
  const settings = memorySettings(config.layers);
  if (!isMemoryOn(config.layers))
    throw new TiroError(
      "Memory is off. Set features.memories = true in config.toml, or add --enable memories.",
    );
  if (!settings.generates)
    throw new TiroError("memories.generate_memories is false, so no memories are made. Set it to true.");
  const redact = redactorOf(config);
  return {
    job,
    host,
    config,
    settings,
    redact,
    confinement: resolvePolicy(config, host.env, []).confinement,
    memory: new Memory(config.homes),
    signal: AbortSignal.timeout(TIME_LIMIT_MINUTES * 60_000),
    record(outcome, subject, reason) {
      steps.push({
        outcome,
        by: BY_MODEL.includes(outcome) ? "model" : "code",
        subject,
        reason: redact(reason),
      });
    },
  };
}
