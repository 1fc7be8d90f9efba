// What a front end can ask about memory in an open thread.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import {
  describeForgotten,
  describeMemory,
  type MemoryThreadRequests,
} from "../../protocol/extensions/memory.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";
import { parseMark } from "./mark.ts";
import { Memory, newNoteName, redactorOf } from "./memory.ts";
import { memorySettings } from "./settings.ts";
import { isMemoryOn, STATE_KEY } from "./switch.ts";

export async function memoryCommand(context: FeatureContext, argument: string): Promise<CommandResult> {
  const [, verb = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(argument.trim()) ?? [];
  return { type: "text", text: await act(context, verb, rest) };
}

async function act(context: FeatureContext, verb: string, rest: string): Promise<string> {
  const { config, threadId } = context;
  const memory = new Memory(config.homes);
  if (verb === "" || verb === "show") return describeMemory(memory.overview(config.layers));
  if (verb === "forget" && rest !== "") return describeForgotten(await memory.forget(rest));
  if (verb === "off") return `${describeForgotten(await memory.exclude(threadId))} It is not read again.`;
  if (verb !== "on" && verb !== "note")
    throw new TiroError("Use /memory, or /memory with note TEXT, forget NAME, off or on.");

  if (!isMemoryOn(config.layers))
    throw new TiroError(
      "Memory is off. Set features.memories = true in config.toml, and start a new thread.",
    );
  if (verb === "on") return readmit(context, memory);
  const name = newNoteName();
  await memory.addNote(name, rest, redactorOf(config));
  context.report.decide({
    kind: "memory",
    by: "user",
    outcome: "noted",
    subject: name,
    reason: "/memory note",
  });
  return `Saved ${name}. The next run takes it into the summary.`;
}

async function readmit(context: FeatureContext, { folder, ledger }: Memory): Promise<string> {
  const { threadId } = context;
  await folder.change(() => ledger.setExcluded(threadId, false));
  const mark = parseMark(context.readState(STATE_KEY));
  const stillOut = (cause: string): string =>
    `This thread stays out of memory, because ${cause}. Start a new one.`;
  if (!mark && context.turnIds().length > 0)
    return stillOut("some of its turns ran while no memories were made");
  if (ledger.isExcluded([...(mark?.lineage ?? []), threadId]))
    return stillOut("it began before the memory was cleared, or is a fork of a forgotten thread");
  return "This thread is no longer ruled out of memory.";
}

export function threadHandlers(context: FeatureContext): Handlers<MemoryThreadRequests, unknown> {
  return {
    readMemorySummary: {
      params: v.object({}),
      run() {
        const { layers, homes } = context.config;
        if (!isMemoryOn(layers) || !memorySettings(layers).uses) return null;
        const { folder } = new Memory(homes);
        return [folder.summary(), folder.codexSummary()].filter(Boolean).join("\n\n") || null;
      },
    },
  };
}
