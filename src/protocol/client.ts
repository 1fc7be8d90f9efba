import type { CheckpointRequests } from "./checkpoints.ts";
import type { ExtensionRequests } from "./extensions.ts";
import type { Requester } from "./requester.ts";
import type { ConfigRequest, ThreadRequest } from "./requests.ts";
import type { SetupRequests } from "./setup.ts";
import type { StoredThreadRequests } from "./stored-threads.ts";
import type { ThreadHandle } from "./thread-handle.ts";

export type EngineRequests = StoredThreadRequests & SetupRequests & CheckpointRequests & ExtensionRequests;

/** The engine as a front end sees it, whether it runs in this process or behind an app server. */
export interface Client extends Requester<EngineRequests> {
  startThread(config: ConfigRequest, request: ThreadRequest): Promise<ThreadHandle>;
}
