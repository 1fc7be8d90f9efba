// The requests that every open thread answers, and the way to those of its features.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { CoreThreadRequests } from "../../protocol/thread-requests.ts";
import { checkRequest } from "../dispatch.ts";
import type { FeatureCommand } from "../feature.ts";
import { adoptSettings } from "../settings-switch.ts";
import type { ThreadParts } from "../thread-parts.ts";
import { attachFile } from "./attach-file.ts";
import { listInstructionFiles, readContext, readPrompt } from "./inspect.ts";
import { rewind } from "./rewind.ts";

interface Asked {
  readonly parts: ThreadParts;
  isMidTurn(): boolean;
}

export interface PreparedRequest {
  readonly needsIdle: boolean;
  /** Whether later submissions wait for it. */
  readonly holdsQueue: boolean;
  run(isMidTurn: () => boolean): Promise<unknown>;
}

const NOTHING = v.object({});
const CommandCall = v.object({ name: v.string(), argument: v.string() });

const HANDLERS: Handlers<CoreThreadRequests, Asked> = {
  configure: {
    params: v.object({
      settings: v.optional(v.record(v.string(), v.unknown())),
      cwd: v.optional(v.string()),
      addedEnvironment: v.optional(v.string()),
      mode: v.optional(
        v.object({ name: v.picklist(["default", "plan"]), instructions: v.optional(v.string()) }),
      ),
    }),
    async run(change, { parts, isMidTurn }) {
      const before = JSON.stringify(parts.info());
      await parts.settings.change(change, isMidTurn());
      if (!isMidTurn()) adoptSettings(parts, undefined);
      for (const warning of parts.settings.upcoming.warnings) parts.recorder.warn(warning);
      const info = parts.info();
      if (JSON.stringify(info) !== before) parts.recorder.send({ type: "settingsChanged", info });
      return info;
    },
  },
  attachFile: {
    params: v.object({ name: v.string(), lines: v.optional(v.tuple([v.number(), v.number()])) }),
    run: (mention, { parts }) => attachFile(mention, parts),
  },
  readContext: { params: NOTHING, run: (_params, { parts, isMidTurn }) => readContext(parts, isMidTurn()) },
  readPrompt: {
    params: v.object({ text: v.optional(v.string()), images: v.optional(v.array(v.string())) }),
    needsIdle: true,
    run: (params, { parts }) => readPrompt(parts, params),
  },
  listProcesses: {
    params: NOTHING,
    run: (_params, { parts }) => parts.sessions.running().map(({ id, command }) => ({ id, command })),
  },
  stopProcesses: {
    params: v.object({ id: v.optional(v.number()) }),
    async run({ id }, { parts }) {
      const chosen = parts.sessions.running().filter((session) => session.id === (id ?? session.id));
      for (const { command: subject } of chosen)
        parts.recorder.decide({
          kind: "process",
          by: "user",
          outcome: "killed",
          subject,
          reason: "the user stopped it",
        });
      await Promise.all(chosen.map((session) => session.kill()));
      return chosen.map((session) => ({ id: session.id, command: session.command }));
    },
  },
  backgroundProcesses: {
    params: NOTHING,
    run(_params, { parts }) {
      const moved = parts.sessions.sendToBackground();
      const reason = "the user did not want to wait for it";
      for (const { command: subject } of moved)
        parts.recorder.decide({ kind: "process", by: "user", outcome: "backgrounded", subject, reason });
      return moved.map(({ item }) => item.id);
    },
  },
  holdCommands: {
    params: v.object({ isHeld: v.boolean() }),
    run({ isHeld }, { parts }) {
      const { holds } = parts.sessions;
      if (isHeld) holds.add();
      else if (holds.count > 0) holds.remove();
      else throw new TiroError("The count of holds is already zero.");
      return holds.count;
    },
  },
  listEnvironments: {
    params: NOTHING,
    run: (_params, { parts }) =>
      parts.settings.upcoming.rig.sites.map(({ environment, config }) => ({
        id: environment.id,
        cwd: config.cwd,
      })),
  },
  listInstructionFiles: { params: NOTHING, run: (_params, { parts }) => listInstructionFiles(parts) },
  listCommands: {
    params: NOTHING,
    run: (_params, { parts }) =>
      commandsOf(parts).map(({ name, summary, usage }) => ({ name, summary, usage })),
  },
  runCommand: {
    params: CommandCall,
    run: ({ name, argument }, { parts }) => commandNamed(parts, name).run(argument),
  },
  rewind: {
    params: v.object({
      beforeTurnId: v.string(),
      files: v.boolean(),
      conversation: v.boolean(),
      force: v.optional(v.boolean()),
    }),
    needsIdle: true,
    run: (params, { parts }) => rewind(parts, params),
  },
};

export async function prepareRequest(
  parts: ThreadParts,
  name: string,
  params: unknown,
): Promise<PreparedRequest> {
  const tables = [() => HANDLERS, ...parts.features.map((feature) => () => feature.requests?.() ?? {})];
  const checked = await checkRequest<Asked>(name, params, tables);
  const command =
    name === "runCommand" && v.is(CommandCall, params) ? commandNamed(parts, params.name) : undefined;
  const needsIdle = checked.needsIdle || (command?.needsIdle ?? false);
  return {
    needsIdle,
    holdsQueue: needsIdle || name === "configure",
    run: (isMidTurn) => checked.run({ parts, isMidTurn }),
  };
}

function commandsOf({ features }: ThreadParts): FeatureCommand[] {
  return features.flatMap(({ commands }) => commands ?? []);
}

function commandNamed(parts: ThreadParts, name: string): FeatureCommand {
  const command = commandsOf(parts).find((each) => each.name === name);
  if (!command) throw new TiroError(`There is no command /${name}.`);
  return command;
}
