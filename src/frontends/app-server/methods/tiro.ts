// Tiro's own protocol: `Client` and `ThreadHandle`, over a connection.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { mergeTables } from "../../../config/toml.ts";
import type { Event, Op } from "../../../protocol/events.ts";
import { ConfigRequestSchema } from "../../../protocol/request-schemas.ts";
import type { ConfigRequest, ThreadRequest } from "../../../protocol/requests.ts";
import type { Connection } from "../connection.ts";
import { anyTable, OpSchema, ThreadRequestSchema } from "../schemas.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import { type Call, type Methods, method, threadMethod } from "./method.ts";
import { announceThread } from "./thread-summary.ts";
import { checkInputSize } from "./turns.ts";

/** The engine checks the name and the parameters. */
interface AnyRequester {
  request(name: string, params: object): Promise<unknown>;
}

const NamedRequest = { name: v.string(), params: anyTable };

export const TIRO_METHODS: Methods = {
  "tiro/request": method(v.object(NamedRequest), ({ name, params }, { engine, config }) => {
    const given = v.safeParse(ConfigRequestSchema, params.config);
    const complete = given.success ? { ...params, config: layered(config, given.output) } : params;
    return (engine as AnyRequester).request(name, complete);
  }),

  "tiro/thread/start": method(
    v.object({ config: ConfigRequestSchema, request: ThreadRequestSchema }),
    ({ config, request }, call) => startOrAttach(config, request, call),
  ),

  "tiro/thread/submit": threadMethod(
    v.object({ threadId: v.string(), submissionId: v.string(), op: OpSchema }),
    ({ submissionId, op }, thread, call) => submit(submissionId, op, thread, call),
  ),

  "tiro/thread/request": method(
    v.object({ threadId: v.string(), ...NamedRequest }),
    async ({ threadId, name, params }, { threads }) => {
      // It keeps its place among the ops, but an interrupt must not wait for its result.
      const { result } = await threads.withLoaded(threadId, ({ handle }) => ({
        result: (handle as AnyRequester).request(name, params),
      }));
      return result;
    },
  ),
};

function layered(own: ConfigRequest, given: ConfigRequest): ConfigRequest {
  const both = (key: "overrides" | "enableFeatures" | "disableFeatures" | "extraWritableRoots"): string[] => [
    ...(own[key] ?? []),
    ...(given[key] ?? []),
  ];
  return {
    ...own,
    ...given,
    cwd: given.cwd === "." ? own.cwd : given.cwd,
    flags: mergeTables(own.flags ?? {}, given.flags ?? {}),
    overrides: both("overrides"),
    enableFeatures: both("enableFeatures"),
    disableFeatures: both("disableFeatures"),
    extraWritableRoots: both("extraWritableRoots"),
    environments: given.environments?.length ? given.environments : own.environments,
    strict: own.strict || given.strict,
    ignoreUserConfig: own.ignoreUserConfig || given.ignoreUserConfig,
  };
}

async function startOrAttach(config: ConfigRequest, request: ThreadRequest, call: Call): Promise<void> {
  const { threads, engine } = call;
  const complete = layered(call.config, config);
  if (request.start.type !== "resume") {
    const thread = await threads.open(complete, request);
    attach(thread, call);
    await announceThread(thread, call);
    return;
  }

  const { query } = request.start;
  const known = query.type === "named" ? threads.find(query.idOrName) : undefined;
  const { id } = known ?? (await engine.request("describeThread", { query }));
  await threads.inOrder(id, async () => {
    const loaded = threads.find(id);
    if (loaded && request.ephemeral && loaded.handle.info.path !== null)
      throw new TiroError(`Thread ${id} is open in the server, which stores it. Fork it instead.`);
    if (loaded && Object.keys(config.flags ?? {}).length > 0)
      await loaded.handle.request("configure", { settings: config.flags });
    const start = { type: "resume", query: { type: "named", idOrName: id } } as const;
    attach(loaded ?? (await threads.open(complete, { ...request, start })), call);
  });
}

function attach(thread: LoadedThread, { connection, reply }: Call): void {
  const threadId = thread.id;
  const subscriber = {
    event: (event: Event) => send(connection, threadId, event),
    end: () => connection.notify("tiro/thread/ended", { threadId }),
  };
  thread.unsubscribe(connection);
  reply({ info: thread.handle.info });
  thread.subscribe(connection, subscriber, thread.view.unfinished());
}

async function submit(submissionId: string, op: Op, thread: LoadedThread, call: Call): Promise<void> {
  const { connection, threads } = call;
  if (op.type === "input") checkInputSize(op.input);
  if (op.type !== "shutdown") {
    thread.submit(op, (outcome) => send(connection, thread.id, { ...outcome, submissionId }));
    return;
  }
  const isLastClient = thread.clientCount === 1 && thread.subscriberOf(connection) !== undefined;
  if (isLastClient) await threads.unload(thread);
  else thread.unsubscribe(connection);
}

function send(connection: Connection, threadId: string, event: Event): void {
  connection.notify("tiro/thread/event", { threadId, event });
}
