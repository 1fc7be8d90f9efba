// The commands and flags of Codex's that Tiro lacks, each with the reason or with what to use.

const HOSTED = "It needs OpenAI's hosted service, and Tiro works only on machines of your own.";
const NO_MIGRATION = "Tiro reads Codex's threads as they are, and keeps no database.";
const NO_BINDINGS = "Tiro speaks Codex's protocol, so the files that Codex generates serve.";
const OWN_WIRE = "Tiro's exec-server speaks to another Tiro, over stdin and stdout. See docs/remote.md.";
const NO_STATE = "Name the sandbox with -s MODE or -P PROFILE.";

const COMMANDS: ReadonlyMap<string, string> = new Map([
  ["app-server daemon bootstrap", "Tiro installs no service. Run: tiro app-server daemon start"],
  ["app-server daemon disable-remote-control", HOSTED],
  ["app-server daemon enable-remote-control", HOSTED],
  ["app-server daemon update", "Install the new version, and run: tiro app-server daemon restart"],
  ["app-server generate-json-schema", NO_BINDINGS],
  ["app-server generate-ts", NO_BINDINGS],
  ["apply", HOSTED],
  ["cloud", HOSTED],
  ["debug app-server", 'To send one message, run: tiro exec --json "TEXT"'],
  ["exec-server forward", OWN_WIRE],
  ["migrate-nfs-db", NO_MIGRATION],
  ["migrate-rollouts", NO_MIGRATION],
  ["remote-control", HOSTED],
  ["responses-api-proxy", "Tiro keeps its key from commands itself, and needs no proxy for that."],
  ["update", "Install the new version the way you installed this one."],
]);

const FLAGS: ReadonlyMap<string, string> = new Map([
  ["api-key", "Other users could read a key there. Pipe it to: tiro login --with-api-key"],
  ["cloud", HOSTED],
  ["cloud-skills-snapshot", HOSTED],
  ["code-mode-host", "Code mode always runs inside Tiro."],
  ["print-startup-config", "To check the config, run: tiro doctor --json"],
  ["sandbox-state-disable-network", NO_STATE],
  ["sandbox-state-json", NO_STATE],
  ["sandbox-state-readable-root", NO_STATE],
  ["startup-oauth", HOSTED],
  ["startup-sign-out", HOSTED],
  ["transparent-tcp", "Tiro's proxy takes HTTP and SOCKS5. See docs/network.md."],
]);

/** The flags that only other commands have, by the first word of the command that lacks them. */
const FLAGS_OF_COMMANDS: ReadonlyMap<string, string> = new Map([
  ["exec-server --listen", OWN_WIRE],
  ["exec-server --remote", HOSTED],
]);

export function whyNoCommand(path: readonly string[]): string | undefined {
  // A word with a space in it is a prompt.
  return path.some((word) => word.includes(" ")) ? undefined : COMMANDS.get(path.join(" "));
}

export function whyNoFlag(name: string, commandPath: readonly string[] = []): string | undefined {
  return FLAGS.get(name) ?? FLAGS_OF_COMMANDS.get(`${commandPath[0]} --${name}`);
}
