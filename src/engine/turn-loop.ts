// The loop owns order and nothing else.
import { uuidV7 } from "../base/ids.ts";
import { agentsSection } from "../context/agents-md.ts";
import { environmentSection } from "../context/environment-section.ts";
import { allowedPrefixesLine, permissionsSection } from "../context/permissions-section.ts";
import { type Section, sectionUpdates, taggedSection } from "../context/sections.ts";
import { type JsonSchema, ModelError } from "../model/model.ts";
import type { GateTurn } from "../permissions/approver.ts";
import { textMessage } from "../protocol/history.ts";
import type { Item } from "../protocol/items.ts";
import type { Inbox } from "./inbox.ts";
import type { TurnRecorder } from "./recorder.ts";
import { RepetitionGuard } from "./repetition.ts";
import { Retries } from "./retries.ts";
import { runStep } from "./step.ts";
import type { ThreadParts } from "./thread-parts.ts";

export interface TurnContext {
  readonly parts: ThreadParts;
  readonly recorder: TurnRecorder;
  readonly gateTurn: GateTurn;
  readonly inbox: Inbox;
  readonly outputSchema: JsonSchema | undefined;
  readonly signal: AbortSignal;
}

export async function runTurnLoop(turn: TurnContext): Promise<void> {
  const { parts, recorder, inbox, signal } = turn;
  const agents = await agentsSection(parts.config, parts.environment.files, parts.gate.confinement, recorder);
  const retries = new Retries(parts.model.retryLimits, recorder);
  const repetition = new RepetitionGuard(recorder);

  for (;;) {
    tellWhatChanged(turn, agents);
    deliverInput(turn);
    signal.throwIfAborted();

    const { calls, end } = await runStep({ ...turn, preempt: inbox.arrival, alreadyRun: retries.alreadyRun });
    if (end instanceof ModelError) {
      await retries.after(end, calls, signal);
      continue;
    }
    retries.reset();
    repetition.observe(calls);

    if (end.type === "preempted" || calls.length > 0) continue;
    if (!end.endTurn) repetition.observeIdleStep();
    else if (inbox.closeIfEmpty()) return;
  }
}

/** The sections go in the order of how rarely they change, which keeps the most of a prompt cached. */
function tellWhatChanged({ parts, recorder }: TurnContext, agents: Section): void {
  const { config, gate, environment, env, history, sessions } = parts;
  const { confinement, hasApprover, rules } = gate;
  const sections: Section[] = [
    taggedSection("developer", "developer_instructions", config.instructions.developer),
    permissionsSection(config, { confinement, hasApprover, allowedPrefixes: rules.allowedAtStart }),
    {
      ...taggedSection("developer", "managed_developer_instructions", config.instructions.managed),
      standsAlone: true,
    },
    agents,
    environmentSection(config, environment.shell, env),
  ];
  for (const update of sectionUpdates(sections, history.entries)) recorder.record(update);

  const newlyAllowed = rules.takeNewlyAllowed();
  if (newlyAllowed.length > 0) recorder.record(textMessage("developer", allowedPrefixesLine(newlyAllowed)));
  for (const source of [...parts.features, sessions]) {
    const news = source.takeNews?.();
    if (news) recorder.record(textMessage("developer", news));
  }
}

export function deliverInput({ inbox, recorder }: TurnContext): void {
  for (const { input, message } of inbox.drain()) {
    const item: Item = { type: "userMessage", id: uuidV7(), content: input };
    recorder.record(message);
    recorder.emit({ type: "itemStarted", item });
    recorder.emit({ type: "itemCompleted", item });
  }
}
