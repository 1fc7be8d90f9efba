// Ties each event to its point in a turn.
import { escapeXml } from "../../base/text.ts";
import type { Contribution, FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { lastAnswer, textMessage } from "../../protocol/history.ts";
import { textOfInput } from "../../protocol/items.ts";
import { aroundCall } from "./call-hooks.ts";
import { hooksCommand } from "./command.ts";
import type { Hook } from "./hook.ts";
import { agentType } from "./input.ts";
import { RequestHooks } from "./request-hooks.ts";
import { HookRunner, type Occasion, type Said } from "./runner.ts";
import { viewOfAction } from "./tool-view.ts";

const MAX_CONTINUATIONS = 25;
const BACKGROUND_GRACE_MS = 1000;

/** The feature passes each of these handlers on by name, so a new one needs its line there. */
export type ThreadHooks = Contribution & Pick<HookRunner, "reportSkipped">;

export function threadHooks(context: FeatureContext, plugins: () => readonly Plugin[]): ThreadHooks {
  const runner = new HookRunner(context, plugins);
  const requests = new RequestHooks(runner, context.threadId);
  const { agent, start } = context.request;
  const agentNames = agent && [agentType(agent)];
  const news: string[] = [];
  let hasStarted = false;
  let continuations = 0;
  /** The prompts of the turn that it stopped must not reach the model with the next. */
  let blockedStart: Said | undefined;

  const contextsOf = (answers: readonly Said[], turn: FeatureTurn): string[] =>
    answers.flatMap((said) => {
      if (said.context) runner.decide(said, "added", `${said.context.length} characters`, turn);
      return said.context || [];
    });
  const tell = (answers: readonly Said[], turn: FeatureTurn): void =>
    void news.push(...contextsOf(answers, turn));

  async function fireStart(turn: FeatureTurn): Promise<Said[]> {
    if (agent)
      return start.type === "new" ? runner.fire({ event: "SubagentStart", names: agentNames, turn }) : [];
    return runner.fire({ ...sessionStart(start.type === "new" ? "startup" : start.type), turn });
  }

  function noteStart(answers: readonly Said[], turn: FeatureTurn): void {
    tell(answers, turn);
    blockedStart ??= answers.find(({ verdict }) => verdict === "block");
  }

  return {
    reportSkipped: () => runner.reportSkipped(),
    commands: [hooksCommand(context, runner)],
    takeNews: () => takeAll(news),
    aroundCall: (pending, turn) => aroundCall({ context, runner, tell }, pending, turn),

    guardSideThread(side, turn) {
      const sideNews: string[] = [];
      const tellSide = (answers: readonly Said[]): void => void sideNews.push(...contextsOf(answers, turn));
      return {
        takeNews: () => takeAll(sideNews),
        aroundCall: (pending) => aroundCall({ context: side, runner, tell: tellSide }, pending, turn),
      };
    },

    onTurnStart() {
      continuations = 0;
      blockedStart = undefined;
      requests.resetAttempts();
    },

    async beforeStep(turn) {
      tell(runner.takeLate(), turn);
      if (hasStarted) return;
      hasStarted = true;
      noteStart(await fireStart(turn), turn);
    },

    async onInput(input, turn) {
      if (blockedStart) return { refuse: blockedStart.reason };
      const prompt = textOfInput(input);
      const answers = await runner.fire({ event: "UserPromptSubmit", fields: { prompt }, turn });
      const blocker = answers.find(
        ({ verdict, stopReason }) => verdict === "block" || stopReason !== undefined,
      );
      if (!blocker) return { add: contextsOf(answers, turn).map((text) => textMessage("developer", text)) };
      const reason = blocker.stopReason ?? blocker.reason;
      runner.decide(blocker, "blocked", reason, turn);
      turn.report.warn(`${blocker.hook.source.file}: a hook refused the prompt: ${reason}`);
      return { refuse: reason };
    },

    onRequest: (turn) => requests.aroundStep(turn),
    onSummaryRequest: (request, turn) => requests.aroundSummary(request, turn),

    async onApproval({ action, summary, reason, subject }, turn, signal) {
      const { names, input } = viewOfAction(action, summary, subject);
      const fields = { tool_name: names[0], tool_input: { description: reason, ...input } };
      const answers = await runner.fire({ event: "PermissionRequest", names, fields, turn, signal });
      signal.throwIfAborted();
      const said =
        answers.find(({ verdict }) => verdict === "block") ??
        answers.find(({ verdict }) => verdict === "allow");
      return (
        said && { isApproved: said.verdict === "allow", reason: said.reason, source: said.hook.source.file }
      );
    },

    async onCompaction(phase, trigger, turn) {
      const event = phase === "before" ? "PreCompact" : "PostCompact";
      await runner.fire({ event, names: [trigger], fields: { trigger }, turn });
      turn.signal.throwIfAborted();
      if (phase === "after" && !agent)
        noteStart(await runner.fire({ ...sessionStart("compact"), turn }), turn);
    },

    async beforeStop(turn) {
      const fields = {
        stop_hook_active: continuations > 0,
        last_assistant_message: lastAnswer(context.history()),
      };
      const answers = await runner.fire({
        event: agent ? "SubagentStop" : "Stop",
        names: agentNames,
        fields,
        turn,
      });
      const blockers = answers.filter(({ verdict }) => verdict === "block");
      if (blockers.length === 0 || answers.some(({ stopReason }) => stopReason !== undefined))
        return undefined;
      if (++continuations > MAX_CONTINUATIONS) return giveUp(turn);
      for (const said of blockers) runner.decide(said, "blocked", said.reason, turn);
      const prompts = blockers.map(
        ({ runId, reason }) => `<hook_prompt hook_run_id="${runId}">${escapeXml(reason)}</hook_prompt>`,
      );
      return textMessage("user", ...prompts);
    },

    async onTurnEnd(turn, end) {
      if (end.status !== "interrupted" || agent) return;
      await runner.fire({ event: "Interrupt", turn, signal: new AbortController().signal });
    },

    async close() {
      const fields = { reason: "other" };
      if (hasStarted && !agent)
        await runner.fire({ event: "SessionEnd", names: [fields.reason], fields, turn: undefined });
      await runner.close(BACKGROUND_GRACE_MS);
    },
  };
}

function takeAll(news: string[]): string | undefined {
  return news.splice(0).join("\n\n") || undefined;
}

function giveUp({ report }: FeatureTurn): undefined {
  const reason = `they have sent the model back to work ${MAX_CONTINUATIONS} times`;
  report.decide({ kind: "hook", by: "code", outcome: "stopped", subject: "Stop hooks", reason });
  report.warn(`The turn ends against the Stop hooks: ${reason}.`);
  return undefined;
}

/** A fork starts a thread too, so a hook that asks only for `startup` is told of it as one. */
function sessionStart(source: "startup" | "resume" | "fork" | "compact"): Omit<Occasion, "turn"> {
  return {
    event: "SessionStart",
    names: source === "fork" ? [source, "startup"] : [source],
    fields: (hook: Hook) => ({ source: hook.matches([source]) ? source : "startup" }),
  };
}
