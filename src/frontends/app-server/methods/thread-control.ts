// Changing a loaded thread: its settings, its history and its background commands.
import { existsSync } from "node:fs";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { tokensOfText } from "../../../context/tokens.ts";
import { changeOf, type Overrides, OverridesSchema } from "../codex/overrides.ts";
import { codexTurn } from "../codex/shapes.ts";
import { codexThread } from "../codex/thread.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import { backwardsCursors } from "./history.ts";
import { AboutThread, absolutePath, type Call, type Method, type Methods, threadMethod } from "./method.ts";
import { type History, readHistory } from "./thread-summary.ts";

const off = v.nullish(v.boolean(), false);
/** Tiro's own parameters. Codex leaves the files as they are. */
const FileOptions = v.object({ restoreFiles: off, force: off });
const Message = v.object({
  role: v.picklist(["developer", "user", "assistant"]),
  content: v.array(v.object({ type: v.picklist(["input_text", "output_text"]), text: v.string() })),
});

export const THREAD_CONTROL_METHODS: Methods = {
  "thread/settings/update": threadMethod(
    v.object({ threadId: v.string(), ...OverridesSchema.entries }),
    async (params, thread) => {
      await configure(thread, params);
      return {};
    },
  ),

  "turn/settings/update": threadMethod(
    v.object({ threadId: v.string(), turnId: v.string(), ...OverridesSchema.entries }),
    async (params, thread) => {
      if (thread.view.runningTurnId !== params.turnId) return { status: "targetUnavailable" };
      await configure(thread, params);
      return { status: "applied" };
    },
  ),

  "thread/revert": threadMethod(
    v.object({ threadId: v.string(), beforeTurnId: v.string(), ...FileOptions.entries }),
    async (params, thread, call) => {
      const { summary, turns, files } = await rewind(thread, params.beforeTurnId, params, call);
      call.reply({ thread: codexThread(summary, call), ...backwardsCursors(turns), files });
      call.broadcast("thread/reverted", { threadId: thread.id });
    },
  ),

  "thread/rollback": threadMethod(
    v.object({
      threadId: v.string(),
      numTurns: v.pipe(v.number(), v.minValue(1), v.integer()),
      ...FileOptions.entries,
    }),
    async (params, thread, call) => {
      const [first] = (await readHistory(thread.id, call)).turns.slice(-params.numTurns);
      if (!first) throw new TiroError("The thread has no stored turn to roll back.");
      const { summary, turns, files } = await rewind(thread, first.id, params, call);
      const shown = turns.map((turn) => codexTurn(turn, "full", summary.cwd));
      call.reply({ thread: codexThread(summary, call, shown), files });
      call.broadcast("thread/reverted", { threadId: thread.id });
    },
  ),

  "thread/inject_items": threadMethod(
    v.object({ threadId: v.string(), items: v.array(Message) }),
    ({ items }, { handle }) => {
      for (const { role, content } of items)
        handle.submit({ type: "mail", mail: { role, text: content.map(({ text }) => text).join("\n") } });
      return {};
    },
  ),

  "thread/prepareApprovedPlan": threadMethod(
    v.object({
      threadId: v.string(),
      markdown: v.pipe(v.string(), v.minLength(1)),
      attachmentPath: v.nullish(absolutePath),
    }),
    ({ markdown, attachmentPath }, { handle }) => {
      if (tokensOfText(markdown) > handle.info.contextWindow / 2)
        throw new TiroError(
          "The plan would fill over half of the model's window. Put it in a file and name that.",
        );
      // Even if there is a copy, which a sandbox may hide, or a command may change.
      handle.submit({
        type: "mail",
        mail: { role: "user", text: `<approved_plan>\n${markdown}\n</approved_plan>` },
      });
      const copy = attachmentPath && existsSync(attachmentPath) ? ` A copy is in ${attachmentPath}.` : "";
      return { prompt: `Carry out the approved plan.${copy}` };
    },
  ),

  "thread/increment_elicitation": holdMethod(true),
  "thread/decrement_elicitation": holdMethod(false),

  "thread/backgroundTerminals/list": threadMethod(AboutThread, async (_params, { handle, view }) => {
    const running = await handle.request("listProcesses", {});
    const items = view.openItems.filter((item) => item.type === "commandExecution");
    const data = running.map(({ id, command }) => {
      const item = items.find(({ sessionId }) => sessionId === id);
      return { itemId: item?.id ?? "", processId: String(id), command, cwd: item?.cwd ?? handle.info.cwd };
    });
    return { data, nextCursor: null };
  }),

  "thread/backgroundTerminals/terminate": threadMethod(
    v.object({ threadId: v.string(), processId: v.pipe(v.string(), v.digits()) }),
    async ({ processId }, { handle }) => {
      const stopped = await handle.request("stopProcesses", { id: Number(processId) });
      return { terminated: stopped.length > 0 };
    },
  ),

  "thread/backgroundTerminals/clean": threadMethod(AboutThread, async (_params, { handle }) => {
    await handle.request("stopProcesses", {});
    return {};
  }),
};

function holdMethod(isHeld: boolean): Method {
  return threadMethod(AboutThread, async (_params, { handle }) => {
    const count = await handle.request("holdCommands", { isHeld });
    return { count, paused: count > 0 };
  });
}

async function configure({ handle }: LoadedThread, overrides: Overrides): Promise<void> {
  const change = changeOf(overrides);
  if (change) await handle.request("configure", change);
}

async function rewind(
  thread: LoadedThread,
  beforeTurnId: string,
  { restoreFiles, force }: v.InferOutput<typeof FileOptions>,
  call: Call,
): Promise<History & { readonly files: object | undefined }> {
  const asked = { beforeTurnId, conversation: true, files: restoreFiles, force };
  const { restored, notes } = await thread.handle.request("rewind", asked);
  return { ...(await readHistory(thread.id, call)), files: restoreFiles ? { restored, notes } : undefined };
}
