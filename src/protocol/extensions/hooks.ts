import type { HookEvent, HookOrigin } from "../hook-runs.ts";
import type { ConfigRequest } from "../requests.ts";

export interface HookInfo {
  /** `FILE:event:GROUP:HANDLER`, under which its trust is kept. */
  readonly key: string;
  readonly event: HookEvent;
  readonly matcher: string | null;
  readonly command: string;
  readonly timeoutSeconds: number;
  readonly isAsync: boolean;
  readonly statusMessage: string | null;
  readonly file: string;
  readonly origin: HookOrigin;
  readonly pluginId: string | null;
  readonly hash: string;
  /** The scripts that it names and that the agent could change. Trust covers their content. */
  readonly scripts: readonly string[];
  readonly trust: "managed" | "trusted" | "untrusted" | "modified" | "disabled";
}

export interface HookListing {
  readonly hooks: readonly HookInfo[];
  readonly warnings: readonly string[];
}

export interface HookRequests {
  listHooks: { params: { readonly config: ConfigRequest }; result: HookListing };
  /** Trusts these hooks as they are now. */
  trustHooks: {
    params: { readonly config: ConfigRequest; readonly keys: readonly string[] };
    result: HookListing;
  };
}
