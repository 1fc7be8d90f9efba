// `--remote`: the app server that a command works through.
import { TiroError } from "../../base/errors.ts";
import type { Client } from "../../protocol/client.ts";
import { type Arguments, UsageError } from "./arguments.ts";

export interface Remote {
  readonly url: string;
  readonly token: string | undefined;
}

export function readRemote(args: Arguments): Remote | undefined {
  const url = args.value("remote");
  const variable = args.value("remote-auth-token-env");
  if (url === undefined && variable !== undefined)
    throw new UsageError("--remote-auth-token-env needs --remote.");
  if (url === undefined) return undefined;
  const inProcessOnly = (["local", "worktree"] as const).find((flag) => args.has(flag));
  if (inProcessOnly) throw new UsageError(`--${inProcessOnly} and --remote cannot be used together.`);
  const token = variable === undefined ? undefined : process.env[variable];
  if (variable !== undefined && !token)
    throw new TiroError(
      "The variable that --remote-auth-token-env names is empty. Set it to the server's token.",
    );
  return { url, token };
}

/** Makes a command work through the server that `--remote` names, if it names one. */
export function remotable(run: (args: Arguments, client: Client) => Promise<number>) {
  return async (args: Arguments, engine: Client): Promise<number> => {
    const remote = readRemote(args);
    if (!remote) return run(args, engine);
    const { connectClient } = await import("../app-server/remote-client.ts");
    const client = await connectClient(remote.url, remote.token);
    try {
      return await run(args, client);
    } finally {
      await client.close();
    }
  };
}
