import { CONFIG_FLAGS, type Command, type Runner } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";
import { DAEMON_FLAGS } from "./daemon/flags.ts";
import { SERVING_FLAGS } from "./flags.ts";

function daemonCommand(
  name: "start" | "stop" | "restart" | "status" | "version",
  summary: string,
  flags: readonly FlagName[] = [],
): Command {
  const load = async (): Promise<Runner> => (await import("./daemon/daemon.ts"))[name];
  return { path: ["app-server", "daemon", name], usage: "", summary, flags, operands: 0, load };
}

export const APP_SERVER_COMMANDS: readonly Command[] = [
  {
    path: ["app-server"],
    usage: "",
    summary: "Serve editors and other programs over Codex's app-server protocol",
    flags: [...(Object.keys(SERVING_FLAGS) as FlagName[]), "model", "environment", ...CONFIG_FLAGS],
    operands: 0,
    load: async () => (await import("./serve.ts")).serve,
  },
  {
    path: ["app-server", "daemon"],
    usage: "COMMAND",
    summary: "Keep an app server running in the background",
    flags: [],
    operands: 0,
  },
  daemonCommand("start", "Start the daemon, unless it is running", DAEMON_FLAGS),
  daemonCommand("stop", "Stop the daemon, once its turns have ended", ["force"]),
  daemonCommand("restart", "Stop the daemon, and start it with these flags", ["force", ...DAEMON_FLAGS]),
  daemonCommand("status", "Print whether the daemon is running, and what it has open"),
  daemonCommand("version", "The same, but fail if it is not running"),
  {
    path: ["app-server", "proxy"],
    usage: "",
    summary: "Join stdin and stdout to the daemon's socket",
    flags: ["sock"],
    operands: 0,
    load: async () => (await import("./daemon/proxy.ts")).proxy,
  },
  {
    path: ["queue"],
    usage: "--thread THREAD --message TEXT",
    summary: "Queue a message, which gets a turn when its thread is open and free",
    flags: ["thread", "message", "resume", "list", "clear", "remote", "remote-auth-token-env"],
    idleFlags: ["profile", "strict-config", "cd"],
    operands: 0,
    load: async () => (await import("./queue-command.ts")).queue,
  },
];
