import { join, resolve } from "node:path";
import type { ProcessEnv } from "../../../config/config.ts";
import { findHomes } from "../../../config/homes.ts";
import { UsageError } from "../../cli/arguments.ts";

export type Address =
  { readonly type: "unix"; readonly path: string } | { readonly type: "tcp"; readonly url: URL };

// Longer paths are cut short without a word. macOS has the lowest limit.
const MAX_SOCKET_PATH_BYTES = 103;

/** Sandboxed commands cannot see into it. */
export function controlFolder(env: ProcessEnv): string {
  return join(findHomes(env).tiro, "app-server-control");
}

export function defaultTokenFile(env: ProcessEnv): string {
  return join(controlFolder(env), "token");
}

/** With none given, the daemon's. */
export function socketPath(given: string | undefined, env: ProcessEnv): string {
  const path = resolve(given || join(controlFolder(env), "app-server-control.sock"));
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES)
    throw new UsageError(`${path} is too long for a socket. Name a shorter path: unix://PATH.`);
  return path;
}

export function parseAddress(text: string, env: ProcessEnv): Address {
  if (text.startsWith("unix://"))
    return { type: "unix", path: socketPath(text.slice("unix://".length), env) };
  if (/^wss?:\/\//.test(text) && URL.canParse(text)) return { type: "tcp", url: new URL(text) };
  throw new UsageError("That is not an app server's address. Write ws://IP:PORT, unix:// or unix://PATH.");
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}
