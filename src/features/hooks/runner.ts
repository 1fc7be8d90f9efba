import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import type { Config } from "../../config/config.ts";
import { loadConfig } from "../../config/load-config.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Plugin } from "../../engine/plugin.ts";
import type { HookEvent } from "../../protocol/hook-runs.ts";
import { type Answer, answerOf } from "./answer.ts";
import { fittedContext } from "./context.ts";
import { findHooks } from "./find-hooks.ts";
import { GUARDS_OF_TURN, type Hook } from "./hook.ts";
import { startedRun, statusOf, subjectOf } from "./hook-runs.ts";
import { hookInput } from "./input.ts";
import { runHook } from "./run-hook.ts";
import { type Trust, trustedForm, trustOf } from "./trust.ts";

const LETS_TURN_END: readonly HookEvent[] = ["Stop", "SubagentStop", "Interrupt", "SessionEnd"];

export interface Occasion {
  readonly event: HookEvent;
  /** What a matcher is held against. With none, every matcher matches. */
  readonly names?: readonly string[];
  readonly fields?: object | ((hook: Hook) => object);
  readonly turn: FeatureTurn | undefined;
  /** By default, the turn's. */
  readonly signal?: AbortSignal;
}

export type Said = Answer & { readonly hook: Hook; readonly runId: string };

interface Found {
  readonly config: Config;
  readonly plugins: readonly Plugin[];
  readonly hooks: readonly Hook[];
}

/** Runs the trusted hooks of one thread, and reports those that are skipped or fail. */
export class HookRunner {
  readonly #context: FeatureContext;
  readonly #plugins: () => readonly Plugin[];
  readonly #closing = new AbortController();
  readonly #inBackground = new Set<Promise<unknown>>();
  readonly #late: Said[] = [];
  readonly #skipped = new Set<string>();
  /** For a sub-agent, whose config is its root's with another folder or narrower permissions. */
  readonly #rootConfig: Config | undefined;
  #found: Found | undefined;
  /** The config with the trust that was given after the thread's own was read. */
  #newerTrust: { readonly of: Config; readonly layers: Config["layers"] } | undefined;

  constructor(context: FeatureContext, plugins: () => readonly Plugin[]) {
    this.#context = context;
    this.#plugins = plugins;
    this.#rootConfig = context.request.agent && loadConfig(context.config.options);
  }

  get hooks(): readonly Hook[] {
    const { config, report } = this.#context;
    const plugins = this.#plugins();
    if (this.#found?.config !== config || this.#found.plugins !== plugins)
      this.#found = { config, plugins, hooks: findHooks(config, plugins, report.warn) };
    return this.#found.hooks;
  }

  get #inForce(): Hook[] {
    return this.hooks.map((hook) => trustedForm(hook, this.trustLayers));
  }

  get trustLayers(): Config["layers"] {
    const { config } = this.#context;
    return this.#newerTrust?.of === config ? this.#newerTrust.layers : config.layers;
  }

  set trustLayers(layers: Config["layers"]) {
    this.#newerTrust = { of: this.#context.config, layers };
  }

  /** Tells the user at once of each hook that will not run. */
  async reportSkipped(): Promise<void> {
    for (const hook of this.#inForce) await this.#trustOf(hook);
  }

  /** They run side by side, and their answers come in the order of the config. */
  async fire(occasion: Occasion): Promise<Said[]> {
    const { event, names = [] } = occasion;
    const matching = this.#inForce.filter((hook) => hook.event === event && hook.matches(names));
    const runs = matching.map(async (hook) => {
      const { status, obstacle, hasLapsed } = await this.#trustOf(hook);
      if (obstacle !== undefined && hook.failsClosed && (status === "modified" || isUsersOwn(hook)))
        return inPlaceOf(hook, "block", `it is skipped, because ${obstacle}. See \`tiro hooks list\``);
      // The agent must not get past a guard by editing its script.
      if (hasLapsed && event === "PreToolUse")
        return inPlaceOf(hook, "ask", `it is skipped, because ${obstacle}. See \`tiro hooks list\``);
      if (obstacle !== undefined || status === "disabled") return [];
      if (!hook.isAsync) return this.#run(hook, occasion);
      const run = this.#run(hook, { ...occasion, signal: this.#closing.signal }).then((answers) =>
        this.#late.push(...answers.filter(({ context }) => context)),
      );
      this.#inBackground.add(run);
      void run.then(() => this.#inBackground.delete(run));
      return [];
    });
    return (await Promise.all(runs)).flat();
  }

  /** The answers of hooks in the background that have context for the model. */
  takeLate(): Said[] {
    return this.#late.splice(0);
  }

  decide(
    { hook }: Said,
    outcome: "blocked" | "rewritten" | "added" | "stopped",
    reason: string,
    turn?: FeatureTurn,
  ): void {
    const report = turn?.report ?? this.#context.report;
    report.decide({
      kind: "hook",
      by: "hook",
      outcome,
      subject: subjectOf(hook),
      reason,
      source: hook.source.file,
    });
  }

  /** Hooks in the background get a moment to finish. */
  async close(graceMs: number): Promise<void> {
    const timer = setTimeout(() => this.#closing.abort(), graceMs);
    await Promise.all(this.#inBackground);
    clearTimeout(timer);
  }

  /** Asked before each run, since the agent may have changed a script meanwhile. */
  async #trustOf(hook: Hook): Promise<Trust> {
    const { config, report } = this.#context;
    const trust = await trustOf(hook, config, this.trustLayers, this.#rootConfig);
    const { obstacle } = trust;
    if (obstacle === undefined || this.#skipped.has(hook.key + obstacle)) return trust;
    this.#skipped.add(hook.key + obstacle);
    const source = hook.source.file;
    report.decide({
      kind: "hook",
      by: "code",
      outcome: "skipped",
      subject: subjectOf(hook),
      reason: obstacle,
      source,
    });
    report.warn(
      `${source}: the ${subjectOf(hook)} is skipped, because ${obstacle}. See \`tiro hooks list\`.`,
    );
    return trust;
  }

  async #run(hook: Hook, occasion: Occasion): Promise<Said[]> {
    const { event, fields, turn, signal = turn?.signal ?? this.#closing.signal } = occasion;
    const run = startedRun(hook);
    turn?.report.emit({ type: "hookRun", run });
    const input = hookInput(event, typeof fields === "function" ? fields(hook) : fields, this.#context, turn);
    const answer = answerOf(event, await runHook(hook, input, this.#context.config, signal));
    const durationMs = Date.now() - run.startedAt;
    turn?.report.emit({ type: "hookRun", run: { ...run, status: statusOf(answer), durationMs } });
    if ("failure" in answer) return this.#afterFailure(hook, answer.failure, turn, signal.aborted);

    const fit = (text: string): string => truncateMiddle(text, this.#context.model.toolOutputTokenLimit);
    const said = {
      ...answer,
      reason: fit(answer.reason),
      context: answer.context && (await fittedContext(answer.context, hook, this.#context)),
      hook,
      runId: run.id,
    };
    if (answer.message) this.#context.report.warn(`${hook.source.file}: ${fit(answer.message)}`);
    if (answer.stopReason !== undefined && !hook.isAsync && !LETS_TURN_END.includes(event))
      this.#stopTurn(said, answer.stopReason, turn);
    return [said];
  }

  #afterFailure(hook: Hook, failure: string, turn: FeatureTurn | undefined, wasInterrupted: boolean): Said[] {
    const { event } = hook;
    // Otherwise the next turn would show the model a prompt that this hook might have refused.
    if (wasInterrupted && event === "UserPromptSubmit")
      return inPlaceOf(hook, "block", "the turn ended before it answered, so send the prompt again");
    this.#reportFailure(hook, failure, turn);
    if (!hook.blocksOnFailure || (wasInterrupted && LETS_TURN_END.includes(event))) return [];
    const blocks = inPlaceOf(hook, "block", `the hook failed: ${failure}`);
    if (GUARDS_OF_TURN.includes(event) && !wasInterrupted)
      for (const said of blocks) this.#stopTurn(said, said.reason, turn);
    return blocks;
  }

  #stopTurn(said: Said, reason: string, turn: FeatureTurn | undefined): void {
    const { event, source } = said.hook;
    this.decide(said, "stopped", reason, turn);
    turn?.stop(new TiroError(`A ${event} hook in ${source.file} stopped the turn: ${reason}`));
  }

  #reportFailure(hook: Hook, reason: string, turn: FeatureTurn | undefined): void {
    const report = turn?.report ?? this.#context.report;
    const source = hook.source.file;
    report.decide({ kind: "hook", by: "code", outcome: "failed", subject: subjectOf(hook), reason, source });
    report.warn(`${source}: the ${subjectOf(hook)} failed: ${reason}.`);
  }
}

/** What stands for the answer of a guard that could give none. */
function inPlaceOf(hook: Hook, verdict: "ask" | "block", reason: string): Said[] {
  return hook.isAsync ? [] : [{ verdict, reason, hook, runId: uuidV7() }];
}

/** A project's or a plugin's hook has no say at all before it has been trusted once. */
function isUsersOwn({ source }: Hook): boolean {
  return source.origin !== "project" && source.origin !== "plugin";
}
