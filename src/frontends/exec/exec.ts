// `tiro exec`: one job, with nobody to ask.
import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { MAX_SETTINGS_MIB, readLimitedOrPiped } from "../../base/read-limited.ts";
import { decodeUserText } from "../../base/text.ts";
import type { Config } from "../../config/config.ts";
import type { Engine } from "../../engine/engine.ts";
import type { InputOp } from "../../protocol/events.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { ThreadRequest } from "../../protocol/requests.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { imagePaths } from "../cli/image-paths.ts";
import { painterFor } from "../terminal-text.ts";
import type { Job } from "./job.ts";
import { JsonOutput } from "./json-output.ts";
import type { Outcome, Output } from "./output.ts";
import { readPrompt } from "./prompt.ts";
import { runJob } from "./run-turn.ts";
import { TextOutput } from "./text-output.ts";

const BUDGET_SPENT = 3;
const GOAL_FLAGS = ["goal", "resume-goal", "check", "goal-budget"] as const;

export async function exec(args: Arguments, engine: Engine): Promise<number> {
  const operands = readOperands(args);
  const { mode, threadName, promptArgument } = operands;
  const request = { ...configRequest(args), readOnlyByDefault: isReview(args) };
  checkWritable(args.value("output-last-message"));
  if (args.has("trust")) await engine.request("trustProject", { config: request });
  let config = engine.readConfig(request);
  checkRepository(config, args);

  const onlyForks = mode === "fork" && promptArgument === undefined && !args.has("image") && !hasGoal(args);
  const job = onlyForks ? undefined : await jobOf(args, operands, config);
  const start = startOf(mode, threadName, args.has("all") ? undefined : config.cwd);
  if (args.has("worktree"))
    config = engine.readConfig({ ...request, cwd: await engine.createWorktree(config) });
  if (args.has("local")) {
    const { withLocalModel } = await import("./local-model.ts");
    config = await withLocalModel(config, args.value("local") || undefined, engine);
  }

  const ephemeral = args.has("ephemeral");
  const thread = await engine.openThread(config, {
    start,
    ephemeral,
    isAttended: false,
    mayWiden: args.has("trust"),
    source: "exec",
    threadSource: args.value("thread-source"),
  });
  await prepare(thread, job);
  const output = outputFor(args, config);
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

async function jobOf(args: Arguments, { mode, promptArgument }: Operands, config: Config): Promise<Job> {
  if (isReview(args)) return (await import("../review/review-job.ts")).reviewJob(args, config.project.root);
  const input = (fallback?: string) => readInput(args, promptArgument ?? fallback, mode === "new");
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

/** Outside git, nothing shows the user what the agent changed. */
function checkRepository({ project, environments }: Config, args: Arguments): void {
  const isWaived = args.has("skip-git-repo-check") || args.has("dangerously-bypass-approvals-and-sandbox");
  if (project.isGitRepository || isWaived || environments[0]?.remote) return;
  throw new TiroError(
    "Not inside a trusted directory and --skip-git-repo-check was not specified.\nRun Tiro in a git repository, or pass that flag.",
  );
}

async function readInput(
  args: Arguments,
  promptArgument: string | undefined,
  attachStdin: boolean,
): Promise<InputOp> {
  const schemaPath = args.value("output-schema");
  const outputSchema = schemaPath === undefined ? undefined : readSchema(schemaPath);
  const images = imagePaths(args).map((path): UserInput => ({ type: "localImage", path }));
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

function outputFor(args: Arguments, { display }: Config): Output {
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
