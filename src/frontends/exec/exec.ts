// `tiro exec`: one job, with nobody to ask.
import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { MAX_SETTINGS_MIB, readLimitedOrPiped } from "../../base/read-limited.ts";
import { decodeUserText } from "../../base/text.ts";
import type { Engine } from "../../engine/engine.ts";
import type { InputOp } from "../../protocol/events.ts";
import type { ThreadRequest } from "../../protocol/requests.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { imagePaths } from "../cli/image-paths.ts";
import { painterFor } from "../terminal-text.ts";
import type { Job } from "./job.ts";
import { JsonOutput } from "./json-output.ts";
import type { Outcome, Output } from "./output.ts";
import { localPlace, type Place } from "./place.ts";
import { readPrompt } from "./prompt.ts";
import { runJob } from "./run-turn.ts";
import { TextOutput } from "./text-output.ts";

const BUDGET_SPENT = 3;
const GOAL_FLAGS = ["goal", "resume-goal", "check", "goal-budget"] as const;

export async function exec(args: Arguments, engine: Engine): Promise<number> {
  const operands = readOperands(args);
  const request = { ...configRequest(args), readOnlyByDefault: isReview(args) };
  checkWritable(args.value("output-last-message"));
  if (!args.has("remote") && !args.has("remote-auth-token-env"))
    return execIn(await localPlace(args, request, engine), args, operands);

  const { remotable } = await import("../cli/remote.ts");
  const { remotePlace } = await import("./remote-place.ts");
  const run = remotable(async (_args, client) =>
    execIn(await remotePlace(args, request, client), args, operands),
  );
  return run(args, engine);
}

async function execIn(place: Place, args: Arguments, operands: Operands): Promise<number> {
  const { mode, threadName, promptArgument } = operands;
  const onlyForks = mode === "fork" && promptArgument === undefined && !args.has("image") && !hasGoal(args);
  const job = onlyForks ? undefined : await jobOf(args, operands, place);
  const thread = await place.open({
    start: startOf(mode, threadName, args.has("all") ? undefined : place.cwd),
    ephemeral: args.has("ephemeral"),
    isAttended: false,
    ignoresDiffs: true,
    mayWiden: args.has("trust"),
    source: "exec",
    threadSource: args.value("thread-source"),
  });
  await prepare(thread, job);
  const output = outputFor(args, place);
  output.begin(thread.info);
  const outcome = await runJob(thread, job, output);
  if (!job) {
    if (!args.has("json")) process.stdout.write(`${thread.info.id}\n`);
    return 0;
  }

  output.finish(outcome);
  saveFinalMessage(outcome, args.value("output-last-message"));
  return exitCodeOf(outcome, job);
}

function isReview({ commandPath }: Arguments): boolean {
  return commandPath.at(-1) === "review";
}

function hasGoal(args: Arguments): boolean {
  return GOAL_FLAGS.some((flag) => args.has(flag));
}

async function jobOf(args: Arguments, { mode, promptArgument }: Operands, place: Place): Promise<Job> {
  if (isReview(args)) return (await import("../review/review-job.ts")).reviewJob(args, place);
  const input = (fallback?: string) => readInput(args, place, promptArgument ?? fallback, mode === "new");
  if (hasGoal(args)) return (await import("./goal-job.ts")).goalJob(args, input);
  const op = await input();
  if (!args.has("plan")) return { op };
  return { op, prepare: (thread) => thread.request("configure", { mode: { name: "plan" } }) };
}

async function prepare(thread: ThreadHandle, job: Job | undefined): Promise<void> {
  try {
    await job?.prepare?.(thread);
  } catch (error) {
    thread.submit({ type: "shutdown" });
    for await (const _event of thread.events);
    throw error;
  }
}

function exitCodeOf({ end }: Outcome, job: Job): number {
  if (end.status === "completed") return job.exitCode?.() ?? 0;
  return end.status === "failed" && end.error.kind === "budget" ? BUDGET_SPENT : 1;
}

interface Operands {
  readonly mode: ThreadRequest["start"]["type"];
  readonly threadName: string | undefined;
  readonly promptArgument: string | undefined;
}

function readOperands(args: Arguments): Operands {
  const [first, second] = args.operands;
  const mode = args.commandPath[1];
  if (mode !== "resume" && mode !== "fork")
    return { mode: "new", threadName: undefined, promptArgument: first };
  if (args.has("last") && second !== undefined)
    throw new UsageError("Name a thread or pass --last, not both.");
  if (args.has("last")) return { mode, threadName: undefined, promptArgument: first };
  if (first === undefined) throw new UsageError(`Name the thread to ${mode}, or pass --last.`);
  return { mode, threadName: first, promptArgument: second };
}

function startOf(
  mode: Operands["mode"],
  idOrName: string | undefined,
  cwd: string | undefined,
): ThreadRequest["start"] {
  if (mode === "new") return { type: "new" };
  return {
    type: mode,
    query: idOrName === undefined ? { type: "latest", cwd } : { type: "named", idOrName },
  };
}

async function readInput(
  args: Arguments,
  place: Place,
  promptArgument: string | undefined,
  attachStdin: boolean,
): Promise<InputOp> {
  const schemaPath = args.value("output-schema");
  const outputSchema = schemaPath === undefined ? undefined : readSchema(schemaPath);
  const images = imagePaths(args).map(place.imageInput);
  const text = await readPrompt(promptArgument, attachStdin);
  if (text.trim() === "" && images.length === 0)
    throw new TiroError('The prompt is empty. Run: tiro exec "TASK"');
  return { type: "input", input: [...images, { type: "text", text }], outputSchema };
}

function readSchema(path: string): Record<string, unknown> {
  try {
    const schema: unknown = JSON.parse(decodeUserText(readLimitedOrPiped(path, MAX_SETTINGS_MIB)));
    if (v.is(v.record(v.string(), v.unknown()), schema) && !Array.isArray(schema)) return schema;
    throw new Error("it is not a JSON object");
  } catch (error) {
    throw new TiroError(
      `Cannot use ${path} as the output schema: ${describeError(error)}. Give --output-schema a file that holds a JSON Schema.`,
    );
  }
}

function outputFor(args: Arguments, { display }: Place): Output {
  if (args.has("json")) return new JsonOutput(display.showRawReasoning);
  return new TextOutput(display, painterFor(process.stderr, args.value("color")));
}

/** Before the turn, which would otherwise be paid for in vain. */
function checkWritable(path: string | undefined): void {
  try {
    if (path !== undefined) accessSync(existsSync(path) ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw new TiroError(`Cannot write the final message to ${path}: ${describeError(error)}. Check -o.`);
  }
}

/** A failed turn leaves the file alone, so that it never passes a remark off as the answer. */
function saveFinalMessage({ end, finalMessage }: Outcome, path: string | undefined): void {
  if (path === undefined || end.status !== "completed") return;
  try {
    writeFileSync(path, finalMessage ?? "");
  } catch (error) {
    throw new TiroError(
      `Cannot write the final message to ${path}: ${describeError(error)}. It is printed on stdout.`,
    );
  }
}
