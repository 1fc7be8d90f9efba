// Where `exec` runs its thread.
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { Engine } from "../../engine/engine.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { ConfigRequest, ThreadRequest } from "../../protocol/requests.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { Arguments } from "../cli/arguments.ts";

/** This process, or an app server. */
export interface Place {
  readonly cwd: string;
  /** Once the thread is open, that of its worktree, if it has one. */
  readonly projectRoot: string;
  readonly display: Config["display"];
  imageInput(path: string): UserInput;
  open(request: ThreadRequest): Promise<ThreadHandle>;
}

export async function localPlace(args: Arguments, request: ConfigRequest, engine: Engine): Promise<Place> {
  if (args.has("trust")) await engine.request("trustProject", { config: request });
  const here = engine.readConfig(request);
  if (!here.project.isGitRepository && !here.environments[0]?.remote) checkMayWorkOutsideGit(args);
  let config = here;
  return {
    cwd: here.cwd,
    get projectRoot() {
      return config.project.root;
    },
    display: here.display,
    imageInput: (path) => ({ type: "localImage", path }),
    async open(threadRequest) {
      if (args.has("worktree"))
        config = engine.readConfig({ ...request, cwd: await engine.createWorktree(config) });
      if (args.has("local")) {
        const { withLocalModel } = await import("./local-model.ts");
        config = await withLocalModel(config, args.value("local") || undefined, engine);
      }
      return engine.openThread(config, threadRequest);
    },
  };
}

/** Outside git, nothing shows the user what the agent changed. */
export function checkMayWorkOutsideGit(args: Arguments): void {
  if (args.has("skip-git-repo-check") || args.has("dangerously-bypass-approvals-and-sandbox")) return;
  throw new TiroError(
    "Not inside a trusted directory and --skip-git-repo-check was not specified.\nRun Tiro in a git repository, or pass that flag.",
  );
}
