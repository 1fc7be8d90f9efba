import { VERSION } from "../../base/version.ts";
import type { Confinement } from "../../sandbox/confinement.ts";

/** Plain, unpaged output; and the CODEX_ names, which projects' scripts already look for. */
export function commandVariables(
  threadId: string,
  callId: string,
  confinement: Confinement | undefined,
  platform: string = process.platform,
): Record<string, string> {
  const locale = platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  return {
    NO_COLOR: "1",
    TERM: "dumb",
    COLORTERM: "",
    PAGER: "cat",
    GIT_PAGER: "cat",
    GH_PAGER: "cat",
    LANG: locale,
    LC_ALL: locale,
    LC_CTYPE: locale,
    TIRO_VERSION: VERSION,
    CODEX_CI: "1",
    CODEX_THREAD_ID: threadId,
    CODEX_SESSION_ID: threadId,
    CODEX_TOOL_CALL_ID: callId.replaceAll("\0", ""),
    ...(confinement?.network === "off" && { CODEX_SANDBOX_NETWORK_DISABLED: "1" }),
  };
}
