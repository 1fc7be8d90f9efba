import type { Flag } from "../cli/flag.ts";

export const TUI_FLAGS = {
  remote: { value: "URL", help: "Attach to the app server at a ws://, wss:// or unix:// address" },
  "remote-auth-token-env": { value: "NAME", help: "The variable that holds the token for --remote" },
  "include-non-interactive": { help: "Also list the threads of tiro exec and other programs" },

  // Codex's switch for what Tiro does anyway.
  "no-alt-screen": {},
  // Only `tiro agents` would use the daemon.
  "no-daemon": {},
} as const satisfies Record<string, Flag>;
