// A command that the user typed. It is theirs, so it passes no gate and has no sandbox.
import { abortable, waitAtMost } from "../base/async.ts";
import { describeError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import { shellJoin } from "../base/text.ts";
import { framed } from "../context/frames.ts";
import { truncateMiddle } from "../context/truncate.ts";
import type { CommandItem } from "../protocol/items.ts";
import { commandVariables } from "../tools/shell/command-variables.ts";
import { Session } from "../tools/shell/session.ts";
import type { TurnContext } from "./turn-context.ts";

const TIME_LIMIT_MS = 60 * 60 * 1000;

/** Never rejects. The model hears of the command at its next step. */
export async function runUserCommand(script: string, turn: TurnContext): Promise<void> {
  const { parts, recorder } = turn;
  const { rig, model } = parts.settings.current;
  const [{ config, environment }] = rig.sites;
  const item: CommandItem = {
    type: "commandExecution",
    id: uuidV7(),
    command: shellJoin([environment.shell, config.shell.allowLogin ? "-lc" : "-c", script]),
    cwd: config.cwd,
    status: "inProgress",
    aggregatedOutput: null,
    exitCode: null,
    durationMs: null,
    source: "userShell",
  };
  recorder.decide({
    kind: "shell",
    by: "user",
    outcome: "run",
    subject: script,
    reason: "the user typed it",
  });
  recorder.emit({ type: "itemStarted", item });
  const ended = await run(script, item, turn).catch(
    (error: unknown): CommandItem => ({ ...item, status: "failed", aggregatedOutput: describeError(error) }),
  );
  recorder.emit({ type: "itemCompleted", item: ended });

  const limit = model.info.toolOutputTokenLimit;
  const result = [
    ended.exitCode === null ? "It was stopped, or could not start." : `Exit code: ${ended.exitCode}`,
    `Duration: ${((ended.durationMs ?? 0) / 1000).toFixed(4)} seconds`,
    `Output:\n${truncateMiddle(ended.aggregatedOutput ?? "", limit)}`,
  ].join("\n");
  const body = `<command>\n${truncateMiddle(script, limit)}\n</command>\n<result>\n${result}\n</result>`;
  parts.mailbox.push({ role: "user", text: framed("user_shell_command", body) });
}

async function run(script: string, item: CommandItem, turn: TurnContext): Promise<CommandItem> {
  const { parts, recorder, featureTurn, signal } = turn;
  const [site] = parts.settings.current.rig.sites;
  const { config, environment } = site;
  for (const feature of parts.features)
    await abortable(
      Promise.resolve(feature.beforeEffect?.({ type: "userShell" }, featureTurn, site)),
      signal,
    );

  const request = {
    command: { shell: environment.shell, script, login: config.shell.allowLogin },
    cwd: config.cwd,
    variables: commandVariables(parts.threadId, item.id, undefined, environment.platform),
    confinement: undefined,
  };
  const permit = { confinement: undefined, isElevated: true };
  const start = { id: 0, item, request, permit, tty: false, report: recorder, saved: parts.saved };
  const session = await Session.start(start, environment, signal);
  await waitAtMost(TIME_LIMIT_MS, session.ended, signal);
  if (session.exitCode === undefined && !signal.aborted)
    recorder.decide({
      kind: "shell",
      by: "code",
      outcome: "stopped",
      subject: script,
      reason: "it ran for an hour",
    });
  if (session.exitCode === undefined) await session.kill();
  return session.ended;
}
