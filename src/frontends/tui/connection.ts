// The engine: in this process, or behind an app server.
import type { Engine } from "../../engine/engine.ts";
import type { Client } from "../../protocol/client.ts";
import type { DownloadDisplay } from "../../protocol/requests.ts";
import type { OpenThread } from "../app-server/open-threads.ts";
import type { RemoteClient } from "../app-server/remote-client.ts";
import { takingQueue } from "../common/taking-queue.ts";
import type { Launch } from "./launch.ts";

export interface Connection extends Client {
  readonly isRemote: boolean;
  listOpenThreads?(): Promise<OpenThread[]>;
  close?(): Promise<void>;
}

export async function connect(
  launch: Launch,
  loadEngine: () => Promise<Engine>,
  download: DownloadDisplay,
  signal: AbortSignal,
): Promise<Connection> {
  const server = await findServer(launch);
  if (server) return connectionTo(server);
  const engine = await loadEngine();
  return {
    isRemote: false,
    request: (name, params) => engine.request(name, params),
    async startThread(asked, request) {
      const read = engine.readConfig(asked);
      const config = asked.local
        ? await engine.prepareLocalModel(read, launch.localModel, download, signal)
        : read;
      return takingQueue(await engine.openThread(config, request), request, config.homes.tiro);
    },
  };
}

async function findServer({ remote, prefersDaemon }: Launch): Promise<RemoteClient | undefined> {
  if (remote) return (await import("../app-server/remote-client.ts")).connectClient(remote.url, remote.token);
  return prefersDaemon ? (await import("../app-server/daemon/connect.ts")).connectToDaemon() : undefined;
}

function connectionTo(client: RemoteClient): Connection {
  return {
    isRemote: true,
    request: (name, params) => client.request(name, params),
    startThread: (config, request) => client.startThread(config, request),
    listOpenThreads: async () => (await import("../app-server/open-threads.ts")).listOpenThreads(client),
    close: () => client.close(),
  };
}
