// `notify`: a program that hears of each finished turn.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { describeError } from "../../base/errors.ts";
import { shellJoin } from "../../base/text.ts";
import { readSettings, table, texts } from "../../config/schema.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { lastAnswer } from "../../protocol/history.ts";
import { textOfInput } from "../../protocol/items.ts";
import { outsideSandbox } from "./run-hook.ts";
import { exposedScripts } from "./scripts.ts";

/** The whole argument must stay under the system's limit of 128 KiB. */
const TEXT_TOKENS = 2000;
const MAX_INPUTS = 5;

const schema = table(() => ({ notify: texts }));

function commandOf({ config, report }: FeatureContext): readonly string[] {
  try {
    return readSettings(schema, config.layers).notify ?? [];
  } catch (error) {
    report.warn(`notify is off: ${describeError(error)}`);
    return [];
  }
}

export function notifier(context: FeatureContext): Contribution {
  const [program, ...args] = commandOf(context);
  if (program === undefined) return {};
  let inputs: string[] = [];

  return {
    onTurnStart() {
      inputs = [];
    },
    onInput(input) {
      inputs.push(textOfInput(input));
      return undefined;
    },
    async onTurnEnd(turn, end) {
      if (end.status !== "completed" || turn.task !== "regular") return;
      const { config, threadId, request } = context;
      const exposed = exposedScripts(shellJoin([program, ...args]), config, {}).find(existsSync);
      if (exposed)
        return turn.report.warn(
          `notify is not run, because the agent could write ${exposed}. Move it elsewhere.`,
        );

      const answer = lastAnswer(context.history());
      const notice = JSON.stringify({
        type: "agent-turn-complete",
        "thread-id": threadId,
        "turn-id": turn.id,
        cwd: config.cwd,
        client: request.source,
        "input-messages": inputs.slice(-MAX_INPUTS).map((text) => truncateMiddle(text, TEXT_TOKENS)),
        "last-assistant-message": answer && truncateMiddle(answer, TEXT_TOKENS),
      });
      // It is not waited for, and may outlive Tiro.
      const child = spawn(program, [...args, notice], {
        ...outsideSandbox(config),
        stdio: "ignore",
        detached: true,
      });
      child.unref();
      const failure = await new Promise((resolve) => child.once("spawn", resolve).once("error", resolve));
      if (failure) turn.report.warn(`notify could not start ${program}: ${describeError(failure)}.`);
    },
  };
}
