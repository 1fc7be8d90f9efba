// The machines that the config names. A client picks among them, and cannot add one.
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import * as v from "valibot";
import { describeError, TiroError } from "../../../base/errors.ts";
import type { Config } from "../../../config/config.ts";
import { LOCAL } from "../../../config/environments.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import { AboutThread, type Call, type Methods, method, refused, shortText } from "./method.ts";

const AboutEnvironment = v.object({ environmentId: shortText });
const Attach = v.object({
  ...AboutThread.entries,
  ...AboutEnvironment.entries,
  turnId: v.string(),
  cwd: v.string(),
});

export const ENVIRONMENT_METHODS: Methods = {
  "environment/add": refused(
    "Tiro reaches another machine through a command such as ssh, and not through a URL. Name it under [environments] in the config.",
  ),

  "environment/info": method(AboutEnvironment, async ({ environmentId }, call) => {
    const { shell, cwd } = await call.engine.describeEnvironment(configIn(environmentId, call));
    return { shell: { name: basename(shell), path: shell }, cwd: pathToFileURL(cwd).href };
  }),

  // It connects to nothing. Each thread has a connection of its own.
  "environment/status": method(AboutEnvironment, async ({ environmentId }, call) => {
    if (environmentId === LOCAL) return { status: "ready" };
    const users = await threadsIn(environmentId, call);
    const losses = users.flatMap(({ view }) => view.lossOf(environmentId) ?? []);
    if (users.length > losses.length) return { status: "ready" };
    if (losses.length > 0) return { status: "disconnected", error: losses[0] };
    try {
      configIn(environmentId, call);
      return { status: "pending" };
    } catch (error) {
      return { status: "unknown", error: describeError(error) };
    }
  }),

  "thread/environment/attach": method(Attach, attach),
};

async function attach(params: v.InferOutput<typeof Attach>, call: Call): Promise<void> {
  const { threadId, turnId, environmentId } = params;
  const checked = (thread: LoadedThread): LoadedThread => {
    if (thread.view.runningTurnId === turnId) return thread;
    throw new TiroError(`Turn ${turnId} is no longer active. Attach the environment during the next one.`);
  };
  const { handle } = await call.threads.withLoaded(threadId, checked);
  // A machine can take long to answer, and an interrupt must not wait for that.
  const { cwd } = await call.engine.describeEnvironment(configIn(environmentId, call, handle.info.cwd));
  if (cwd !== params.cwd)
    throw new TiroError(
      `The environment "${environmentId}" works in ${cwd}. Name that, or change its cwd in the config.`,
    );

  await call.threads.withLoaded(threadId, async (thread) => {
    if (!(await worksIn(checked(thread), environmentId)))
      await thread.handle.request("configure", { addedEnvironment: environmentId });
  });
  call.reply({});
  call.connection.notify("thread/environment/connected", { threadId, environmentId });
}

function configIn(environmentId: string, { engine, config }: Call, cwd = config.cwd): Config {
  return engine.readConfig({ ...config, cwd, environments: [environmentId] });
}

async function threadsIn(environmentId: string, { threads }: Call): Promise<LoadedThread[]> {
  const open = threads.all.filter(({ closing }) => !closing.aborted);
  const fits = await Promise.all(open.map((thread) => worksIn(thread, environmentId)));
  return open.filter((_thread, index) => fits[index]);
}

async function worksIn({ handle }: LoadedThread, environmentId: string): Promise<boolean> {
  return (await handle.request("listEnvironments", {})).some(({ id }) => id === environmentId);
}
