import { resolve, sep } from "node:path";
import { TiroError } from "../base/errors.ts";
import type { ModelConfig, ProcessEnv } from "../config/config.ts";
import type { GuardedCommand } from "../model/http/token-command.ts";
import { openModel } from "../model/open-model.ts";
import { type Confinement, writableRoots } from "../sandbox/confinement.ts";
import { isOutOfReach } from "../sandbox/trusted-programs.ts";

/** Opens a model for a thread. A token command runs outside the sandbox, so no sandboxed command may supply it. */
export function openThreadModel(
  config: ModelConfig,
  env: ProcessEnv,
  confinement: Confinement | undefined,
): ReturnType<typeof openModel> {
  const { auth } = config.provider;
  if (auth.type !== "command" || !confinement) return openModel(config, env);

  const roots = writableRoots(confinement);
  if (auth.command.includes(sep) && !isOutOfReach(resolve(auth.cwd, auth.command), roots)) {
    throw new TiroError(
      `The token command ${auth.command} lies where sandboxed commands can write. Move it elsewhere.`,
    );
  }
  const guarded: GuardedCommand = { ...auth, writableRoots: roots };
  return openModel({ ...config, provider: { ...config.provider, auth: guarded } }, env);
}
