import { once } from "../../base/async.ts";
import { flag, readSettings, table, wholeNumber } from "../../config/schema.ts";
import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { ThreadCheckpoints } from "./thread-checkpoints.ts";

const MB = 1024 * 1024;

const SettingsSchema = table(() => ({
  checkpoints: table(() => ({
    enabled: flag,
    max_file_mb: wholeNumber(1),
    max_files: wholeNumber(1),
    max_store_mb: wholeNumber(1),
  })),
}));

/** Nothing more is loaded until a turn has an effect, or an earlier one had. */
export const checkpointsFeature: Feature = (context) => {
  const { checkpoints: settings = {} } = readSettings(SettingsSchema, context.config.layers);
  const { ephemeral, isAttended } = context.request;
  // Nobody could ever undo such a thread.
  if (settings.enabled === false || (ephemeral && !isAttended)) return {};

  const limits = {
    maxFileBytes: (settings.max_file_mb ?? 8) * MB,
    maxFiles: settings.max_files ?? 100_000,
    maxStoreBytes: (settings.max_store_mb ?? 2048) * MB,
  };
  let loaded: ThreadCheckpoints | undefined;
  const load = once(async () => {
    loaded = new (await import("./thread-checkpoints.ts")).ThreadCheckpoints(context, limits);
    return loaded;
  });
  const ifUsed = async (): Promise<ThreadCheckpoints | undefined> =>
    context.readState("checkpoints") === undefined ? loaded : load();
  const run = (name: "diff" | "undo" | "redo") => async (argument: string) =>
    (await import("./commands.ts"))[name](await (await load()).turns(), argument);

  return {
    beforeStep: async (turn) => (await ifUsed())?.beforeStep(turn),
    takeNews: () => loaded?.takeNews(),
    beforeEffect: async (effect, turn, site) => (await load()).beforeEffect(effect, turn, site),
    beforeIdleEffect: async (effect, site, child) => (await load()).beforeIdleEffect(effect, site, child),
    onTurnEnd: () => loaded?.onTurnEnd(),
    carryOver: async () => (await ifUsed())?.carryOver(),
    rewindFiles: async (rewind) => (await (await load()).turns()).rewind(rewind),
    commands: [
      { name: "diff", usage: "[TURN]", summary: "Show what a turn changed", run: run("diff") },
      {
        name: "undo",
        usage: "[TURN] [--force]",
        summary: "Take back the latest changes to files, or all from TURN on",
        needsIdle: true,
        run: run("undo"),
      },
      {
        name: "redo",
        usage: "[--force]",
        summary: "Take back the latest undo",
        needsIdle: true,
        run: run("redo"),
      },
    ],
    close: async () => loaded?.close(),
  };
};

export const checkpointRequests: LoadHandlers = async () =>
  (await import("./requests.ts")).checkpointHandlers;
