// The loop owns order and nothing else.
import { abortable, unlessAborted } from "../base/async.ts";
import { ModelError } from "../model/model.ts";
import { WindowKeeper } from "./compaction/window-keeper.ts";
import { deliverInput, deliverMail, messageOf, tellWhatChanged } from "./prompt-updates.ts";
import { RepetitionGuard } from "./repetition.ts";
import { Retries, waitsForNetwork } from "./retries.ts";
import { adoptSettings } from "./settings-switch.ts";
import { runStep } from "./step.ts";
import type { TurnContext } from "./turn-context.ts";
import { WorldState } from "./world-state.ts";

export async function runTurnLoop(turn: TurnContext): Promise<void> {
  const { parts, recorder, inbox, signal } = turn;
  const world = new WorldState(parts, recorder);
  const keeper = new WindowKeeper(turn, world);
  const retries = new Retries(
    () => parts.settings.current.model.retryLimits,
    recorder,
    () => waitsForNetwork(parts),
  );
  const repetition = new RepetitionGuard(recorder);

  for (let isFirst = true; ; isFirst = false) {
    const refusal = await preparePrompt(turn, world, keeper);
    if (refusal !== undefined && isFirst && inbox.closeIfEmpty()) return;

    const { calls, end } = await runStep(turn);
    if (end instanceof ModelError) {
      if (end.failure.kind === "overflow") await keeper.afterOverflow(end);
      else await retries.after(end, signal);
      continue;
    }
    retries.reset();
    repetition.observe(calls);

    if (end.type === "preempted" || calls.length > 0) continue;
    if (!end.endTurn) repetition.observeIdleStep();
    else if (await mayEnd(turn, keeper)) return;
  }
}

/** Returns why the waiting input was refused, if it was. */
async function preparePrompt(
  turn: TurnContext,
  world: WorldState,
  keeper: WindowKeeper,
): Promise<string | undefined> {
  const { parts, featureTurn, recorder, signal } = turn;
  adoptSettings(parts, featureTurn);
  parts.budget.check(recorder);
  for (const feature of parts.features) await feature.beforeStep?.(featureTurn);
  await keeper.beforeStep();
  tellWhatChanged(turn, await world.sections());
  deliverMail(turn);
  for (const feature of parts.features)
    for (const mail of feature.takeMail?.() ?? []) recorder.record(messageOf(mail));
  turn.inbox.forgetNudge();
  const refusal = await deliverInput(turn);
  signal.throwIfAborted();
  return refusal;
}

/** Closes the inbox if so. */
async function mayEnd(turn: TurnContext, keeper: WindowKeeper): Promise<boolean> {
  const { parts, recorder, inbox, featureTurn } = turn;
  const hasMore = (): boolean =>
    inbox.waiting.length > 0 ||
    parts.mailbox.some(({ wakes }) => wakes) ||
    parts.features.some((feature) => feature.hasMail?.());
  for (const feature of parts.features) {
    const objection = hasMore() ? undefined : await feature.beforeStop?.(featureTurn);
    if (!objection) continue;
    recorder.record(objection);
    return false;
  }
  if (!hasMore()) await keeper.afterTurn();
  await waitForUserCommands(turn);
  return !hasMore() && inbox.closeIfEmpty();
}

/** Returns early if the user has more to say. */
export async function waitForUserCommands({ userCommands, inbox, signal }: TurnContext): Promise<void> {
  const { arrival } = inbox;
  while (userCommands.size > 0 && !arrival.aborted)
    await abortable(Promise.all(userCommands), arrival).catch((error) => unlessAborted(error, arrival));
  signal.throwIfAborted();
}
