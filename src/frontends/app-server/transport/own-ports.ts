// The ports on which a live server takes the token in Tiro's home. Any other may belong to a sandboxed command,
// to another user or to a tunnel, none of which may learn that token.
import type { AddressInfo } from "node:net";
import { withBrackets } from "../../../base/urls.ts";
import type { ProcessEnv } from "../../../config/config.ts";
import { lockThread, openThreadIds, type ThreadLock } from "../../../store/thread-lock.ts";
import { controlFolder } from "./address.ts";

const LOOPBACK_OF: Readonly<Record<string, string>> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** The claim is a lock such as a thread has, so it ends with this process, however that ends. */
export function claimPort({ address, port }: AddressInfo, env: ProcessEnv): Promise<ThreadLock> {
  const hostname = withBrackets(LOOPBACK_OF[address] ?? address);
  return lockThread(controlFolder(env), claimName(hostname, String(port)));
}

/** `url` with the very address that was claimed, since `localhost` has two. Undefined if there is no claim. */
export function claimedUrl(url: URL, env: ProcessEnv): URL | undefined {
  const claims = openThreadIds(controlFolder(env));
  const hostnames = url.hostname === "localhost" ? ["127.0.0.1", "[::1]"] : [url.hostname];
  const hostname = hostnames.find((name) => claims.has(claimName(name, url.port || "80")));
  if (hostname === undefined || url.protocol !== "ws:") return undefined;
  return Object.assign(new URL(url), { hostname });
}

function claimName(hostname: string, port: string): string {
  return `${hostname.replace(/\W/g, "-")}_${port}`;
}
