import type { Flag } from "../cli/flag.ts";

export const SERVING_FLAGS = {
  listen: { value: "URL", help: "stdio:// (the default), ws://IP:PORT, unix:// or unix://PATH" },
  stdio: { help: "The same as --listen stdio://" },
  "ws-auth": {
    value: ["capability-token", "signed-bearer-token", "none"],
    help: "What a ws:// client must show; by default, the token in Tiro's home",
  },
  "ws-token-file": { value: "FILE", help: "Take the token from FILE" },
  "ws-token-sha256": { value: "HEX", help: "Take the token that has this digest" },
  "ws-shared-secret-file": { value: "FILE", help: "The secret that signs tokens (JWT, HS256)" },
  "ws-issuer": { value: "ISSUER", help: "The issuer that a signed token must name" },
  "ws-audience": { value: "AUDIENCE", help: "The audience that a signed token must name" },
  "ws-max-clock-skew-seconds": { value: "N", help: "Leeway for a signed token's times (default 30)" },

  // Codex's editor extension passes it, and it has nothing to act on.
  "analytics-default-enabled": {},
} as const satisfies Record<string, Flag>;

export const APP_SERVER_FLAGS = {
  ...SERVING_FLAGS,
  sock: { value: "PATH", help: "The server's socket; by default, the daemon's" },
  thread: { value: "THREAD", help: "The thread's id or name" },
  message: { value: "TEXT", help: "The message to queue" },
  resume: { help: "Then resume the thread in the daemon, or in the server of --remote" },
  list: { help: "Print the messages that wait" },
  clear: { help: "Print the messages that wait, and drop them" },
} as const satisfies Record<string, Flag>;
