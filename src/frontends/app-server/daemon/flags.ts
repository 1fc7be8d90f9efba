import { CONFIG_FLAGS } from "../../cli/command.ts";
import type { FlagName } from "../../cli/flags.ts";

/** Those that a daemon is given. None names a folder, since it runs in another. */
export const DAEMON_FLAGS: readonly FlagName[] = [
  "model",
  "environment",
  ...CONFIG_FLAGS.filter((flag) => flag !== "cd" && flag !== "add-dir"),
];
