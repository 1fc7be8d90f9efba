import { isAbsolute } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { Homes } from "../../../config/config.ts";
import type { Engine } from "../../../engine/engine.ts";
import type { ConfigRequest } from "../../../protocol/requests.ts";
import type { ClientCommands } from "../client-commands.ts";
import type { Connection } from "../connection.ts";
import { checked } from "../rpc-error.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import type { LoadedThreads } from "../threads/loaded-threads.ts";
import type { McpStartups } from "../threads/mcp-startups.ts";
import type { Queues } from "../threads/queues.ts";

export interface ServerControl {
  readonly connections: ReadonlySet<Connection>;
  drain(): Promise<void>;
  stop(): Promise<void>;
}

export interface Services {
  readonly server: ServerControl;
  readonly engine: Engine;
  readonly homes: Homes;
  /** From the server's command line, with `featureSwitches`. A client's settings lie over it. */
  readonly config: ConfigRequest;
  readonly featureSwitches: Map<string, boolean>;
  readonly threads: LoadedThreads;
  readonly queues: Queues;
  readonly mcpStartups: McpStartups;
  readonly stopping: AbortSignal;
  broadcast(method: string, params: object): void;
}

/** What one client has under way, each by the id that it gave. */
export interface Belongings {
  readonly commands: ClientCommands;
  readonly processes: ClientCommands;
  readonly cancellations: Map<string, () => void>;
  readonly watches: Map<string, AbortController>;
  /** The roots of each file search. */
  readonly searches: Map<string, readonly string[]>;
}

export interface Call extends Services, Belongings {
  readonly connection: Connection;
  readonly requestId: string | number;
  /** Answers ahead of the notifications that follow. Otherwise the answer is what the method returns. */
  reply(result: unknown): void;
}

export type Method = (params: unknown, call: Call) => unknown;
export type Methods = Readonly<Record<string, Method>>;

// Clients write null for what they leave out.
export const maybeText = v.nullish(v.string());
export const maybeTexts = v.nullish(v.array(v.string()));
export const maybeFlag = v.nullish(v.boolean());
export const count = v.pipe(v.number(), v.minValue(0), v.safeInteger());
export const maybeCount = v.nullish(count);
/** A name or a key. */
export const shortText = v.pipe(v.string(), v.minLength(1), v.maxLength(4096));
export const absolutePath = v.pipe(v.string(), v.check(isAbsolute, "an absolute path"));
export const Paged = v.object({ cursor: maybeText, limit: maybeCount });
export const AboutThread = v.object({ threadId: v.string() });

export function method<Params>(
  schema: v.GenericSchema<unknown, Params>,
  run: (params: Params, call: Call) => unknown,
): Method {
  return (params, call) => run(checked(schema, params), call);
}

/** A method of a loaded thread. Such calls take effect in the order in which they came. */
export function threadMethod<Params extends { readonly threadId: string }>(
  schema: v.GenericSchema<unknown, Params>,
  run: (params: Params, thread: LoadedThread, call: Call) => unknown,
): Method {
  return method(schema, (params, call) =>
    call.threads.withLoaded(params.threadId, (thread) => run(params, thread, call)),
  );
}

export function refused(message: string): Method {
  return () => {
    throw new TiroError(message);
  };
}
