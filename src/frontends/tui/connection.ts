// The engine: in this process, or behind an app server.
import type { Engine } from "../../engine/engine.ts";
import type { Client } from "../../protocol/client.ts";
import type { DownloadDisplay } from "../../protocol/requests.ts";
import { takingQueue } from "../common/taking-queue.ts";
import type { Launch } from "./launch.ts";

export interface Connection extends Client {
  readonly isRemote: boolean;
  close?(): Promise<void>;
}

export async function connect(
  launch: Launch,
  loadEngine: () => Promise<Engine>,
  download: DownloadDisplay,
  signal: AbortSignal,
): Promise<Connection> {
  if (launch.remote) return connectRemote(launch.remote);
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

async function connectRemote({ url, token }: NonNullable<Launch["remote"]>): Promise<Connection> {
  const { connectClient } = await import("../app-server/remote-client.ts");
  const client = await connectClient(url, token);
  return {
    isRemote: true,
    request: (name, params) => client.request(name, params),
    startThread: (config, request) => client.startThread(config, request),
    close: () => client.close(),
  };
}
