// The engine: in this process, or behind an app server.
import type { Engine } from "../../engine/engine.ts";
import type { Client } from "../../protocol/client.ts";
import type { ConfigRequest, DownloadDisplay } from "../../protocol/requests.ts";
import type { Launch } from "./launch.ts";

export interface Connection extends Client {
  readonly isRemote: boolean;
  /** Only in this process. Returns the folder to work in. */
  createWorktree?(config: ConfigRequest): Promise<string>;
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
    createWorktree: (config) => engine.createWorktree(engine.readConfig(config)),
    async startThread(config, request) {
      if (!config.local) return engine.startThread(config, request);
      const prepared = await engine.prepareLocalModel(
        engine.readConfig(config),
        launch.localModel,
        download,
        signal,
      );
      return engine.openThread(prepared, request);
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
