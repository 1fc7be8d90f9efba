import { abortable } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import type { Config } from "../../config/config.ts";
import { mayShowDenial } from "../../sandbox/denial.ts";
import type { Checkpoints } from "../checkpoints/port.ts";
import type { Environment, Files } from "../environment.ts";
import type { OpenedEnvironment } from "../local/local-environment.ts";
import { Link, type RemoteSetup } from "./link.ts";
import { remoteOutputStore } from "./remote-output.ts";

/** Another machine, reached through the user's command. `config` is the thread's, as it holds there. */
export async function openRemoteEnvironment(
  setup: RemoteSetup,
): Promise<OpenedEnvironment & { config: Config }> {
  const { id } = setup;
  if (process.platform === "win32")
    throw new TiroError(`The environment "${id}" cannot be used from Windows. Run Tiro in WSL.`);
  const link = new Link(setup);
  const { machine, config, policy } = await link.connect().catch(async (error: unknown) => {
    await link.close();
    throw error;
  });

  const environment: Environment = {
    id,
    platform: machine.platform,
    files: remoteFiles(link),
    outputs: remoteOutputStore(link),
    userHome: machine.userHome,
    shell: machine.shell,
    enforcement: (confinement) => link.call("enforcement", { confinement }),
    widen: (confinement, grant) => link.call("widen", { confinement, grant }),
    findDenial: async (evidence) =>
      mayShowDenial(evidence.output) ? link.live?.server.call("findDenial", evidence) : undefined,
    async spawn(request, signal) {
      const { server, processes } = await abortable(link.connect(), signal);
      return processes.spawn(server, request, signal);
    },
    checkpoints: async () => remoteCheckpoints(link),
    close: () => link.close(),
  };
  const warnings = policy.warnings.map((warning) => `In the environment "${id}": ${printableLine(warning)}`);
  return { environment, config, confinement: policy.confinement, warnings };
}

function remoteCheckpoints(link: Link): Checkpoints {
  return {
    begin: (request) => link.call("checkpoints/begin", request),
    cover: (request) => link.call("checkpoints/cover", request),
    finish: (request) => link.call("checkpoints/finish", request),
    diff: (request) => link.call("checkpoints/diff", request),
    list: (request) => link.call("checkpoints/list", request),
    undo: (request) => link.call("checkpoints/undo", request),
    redo: (request) => link.call("checkpoints/redo", request),
    undos: (request) => link.call("checkpoints/undos", request),
    drop: (request) => link.call("checkpoints/drop", request),
  };
}

function remoteFiles(link: Link): Files {
  return {
    locate: (path) => link.call("locate", { path }),
    exists: (path) => link.call("exists", { path }),
    isFolder: (path) => link.call("isFolder", { path }),
    read: (path, confinement) => link.call("read", { path, confinement }),
    commit: (edits, confinement) => link.call("commit", { edits, confinement }),
  };
}
