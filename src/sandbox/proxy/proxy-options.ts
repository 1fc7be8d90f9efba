import type { Socket } from "node:net";
import type { ProcessEnv } from "../../config/config.ts";

export interface ProxyOptions {
  /** Tiro's own environment, which may name the user's proxy. */
  readonly env: ProcessEnv;
  /** The addresses of a name, in the order to try them. By default the system's resolver. */
  readonly resolve?: (name: string) => Promise<readonly string[]>;
  /** Connects to an address, never to a name. By default over TCP. */
  readonly dial?: (address: string, port: number, signal: AbortSignal) => Promise<Socket>;
}
