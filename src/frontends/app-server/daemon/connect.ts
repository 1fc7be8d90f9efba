import { connectClient, type RemoteClient } from "../remote-client.ts";
import { NobodyListensError } from "../transport/dial.ts";

export const NO_DAEMON = "No daemon is running. Start one with: tiro app-server daemon start";

/** Undefined if none is running. */
export async function connectToDaemon(): Promise<RemoteClient | undefined> {
  try {
    return await connectClient("unix://", undefined);
  } catch (error) {
    if (error instanceof NobodyListensError) return undefined;
    throw error;
  }
}
