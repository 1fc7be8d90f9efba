// What the command line asks of the terminal UI.
import { resolve } from "node:path";
import type { ConfigRequest } from "../../protocol/requests.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { imagePaths } from "../cli/image-paths.ts";
import { type Remote, readRemote } from "../cli/remote.ts";

const IN_PROCESS_FLAGS = ["no-daemon", "local", "worktree"] as const;

export interface Launch {
  readonly config: ConfigRequest;
  readonly mode: "new" | "resume" | "fork" | "agents";
  /** With neither this nor `takesLatest`, the user picks the thread. */
  readonly threadName: string | undefined;
  readonly takesLatest: boolean;
  readonly listsAllFolders: boolean;
  readonly listsAllSources: boolean;
  readonly prompt: string | undefined;
  readonly images: readonly string[];
  readonly remote: Remote | undefined;
  /** Whether to attach to the daemon, if one is running. */
  readonly prefersDaemon: boolean;
  readonly localModel: string | undefined;
  readonly namesFolder: boolean;
  readonly trusts: boolean;
  readonly usesWorktree: boolean;
  readonly isEphemeral: boolean;
}

export function readLaunch(args: Arguments): Launch {
  const [word] = args.commandPath;
  const mode = word === "resume" || word === "fork" || word === "agents" ? word : "new";
  const namesThread = mode !== "new" && !args.has("last");
  const [first, second] = args.operands;
  if (!namesThread && second !== undefined) throw new UsageError("Name a thread or pass --last, not both.");
  return {
    config: { ...configRequest(args), cwd: resolve(args.value("cd") ?? ".") },
    mode,
    threadName: namesThread ? first : undefined,
    takesLatest: args.has("last"),
    listsAllFolders: args.has("all"),
    listsAllSources: args.has("include-non-interactive"),
    prompt: namesThread ? second : first,
    images: imagePaths(args),
    remote: readRemote(args),
    prefersDaemon: mode === "agents" && !IN_PROCESS_FLAGS.some((flag) => args.has(flag)),
    localModel: args.value("local") || undefined,
    namesFolder: args.has("cd") || args.has("worktree"),
    trusts: args.has("trust"),
    usesWorktree: args.has("worktree"),
    isEphemeral: args.has("ephemeral"),
  };
}
