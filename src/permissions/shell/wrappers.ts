// Programs that run another command, and where in their arguments that command stands.
import { splitEnvString } from "./env-string.ts";
import { leadingOptions, type OptionSyntax } from "./options.ts";
import { SHELL_WRAPPERS } from "./posix-shells.ts";
import { WINDOWS_WRAPPERS } from "./windows-wrappers.ts";
import { programName, UNKNOWN } from "./words.ts";
import { after, command, joined, type Language, script, type Unwrap, type Wrapped } from "./wrapped.ts";

const FIND_ACTIONS = ["-exec", "-execdir", "-ok", "-okdir"];

const SUDO: OptionSyntax = {
  short: "aCcDgpRrTtUu",
  attached: "h",
  long: "auth-type close-from login-class chdir group host prompt chroot role command-timeout type other-user user",
  switches: "login",
};
const XARGS: OptionSyntax = {
  short: "adEIJLnPRSs",
  attached: "eil",
  long: "arg-file delimiter max-args max-procs max-chars process-slot-var",
};

const WRAPPERS: ReadonlyMap<string, Unwrap> = new Map([
  ...SHELL_WRAPPERS,
  ["eval", (args) => [script(args.slice(args[0] === "--" ? 1 : 0).join(" "))]],
  ["trap", trap],
  ["command", commandBuiltin],
  ["env", env],
  ["sudo", sudo],
  ["doas", sudo],
  ["su", commandOption],
  ["script", commandOption],
  ["runuser", (args) => [...commandOption(args), ...after({ short: "cgGsuw", long: "user group" })(args)]],
  ["flock", flock],
  ["find", find],
  ["xargs", (args) => [command([...leadingOptions(args, XARGS).operands, UNKNOWN])]],
  ["watch", joined({ short: "nq", attached: "d", long: "interval equexit" })],
  ["parallel", joined({ short: "aIjLnNPS", long: "arg-file jobs max-args colsep" })],
  ["builtin", after({})],
  ["busybox", after({})],
  ["caffeinate", after({ short: "tw" })],
  ["chroot", after({ long: "groups userspec" }, 1)],
  ["chrt", after({ short: "DPT", long: "sched-runtime sched-period sched-deadline" }, 1)],
  ["exec", after({ short: "a" })],
  ["fakeroot", after({ short: "bils", long: "lib faked" })],
  ["ionice", after({ short: "cn", long: "class classdata" })],
  ["ltrace", after({ short: "aAeFlnopsux" })],
  ["nice", after({ short: "n", long: "adjustment" })],
  ["nocorrect", after({})],
  ["noglob", after({})],
  ["nohup", after({})],
  ["nsenter", after({ short: "GStW", attached: "CimnprTUuw", long: "target setuid setgid" })],
  ["pkexec", after({ short: "u", long: "user" })],
  ["prlimit", after({ short: "op", attached: "cdefilmnqrstuvxy" })],
  ["setsid", after({})],
  ["stdbuf", after({ short: "eio", long: "input output error" })],
  ["strace", after({ short: "abeEIoOpPsSuUX", long: "output trace" })],
  ["taskset", after({}, 1)],
  ["time", after({ short: "fo", long: "format output" })],
  ["timeout", after({ short: "ks", long: "kill-after signal" }, 1)],
  ["gtimeout", after({ short: "ks", long: "kill-after signal" }, 1)],
  ["unbuffer", after({})],
  ["unshare", after({ short: "GRSw", long: "root wd setuid setgid map-user map-group propagation" })],
  ["xvfb-run", after({ short: "efnpsw", long: "server-args server-num auth-file error-file" })],
  // An expansion in a command's first place is often empty, or itself a wrapper: `$SUDO make install`.
  [UNKNOWN, (args) => [command(args)]],
  ...WINDOWS_WRAPPERS,
]);

/** What this command runs in its turn, if it is a wrapper. */
export function unwrap(name: string, args: readonly string[]): Wrapped[] {
  return WRAPPERS.get(name)?.(args) ?? [];
}

export function isWrapper(name: string): boolean {
  return WRAPPERS.has(name);
}

export function languageOf(shell: string): Language {
  const name = programName(shell);
  if (name === "cmd") return "cmd";
  return name === "powershell" || name === "pwsh" ? "powershell" : "bash";
}

function trap(args: readonly string[]): Wrapped[] {
  const { options, operands } = leadingOptions(args, {});
  return options.length === 0 && operands.length > 1 ? [script(operands[0] ?? "")] : [];
}

function commandBuiltin(args: readonly string[]): Wrapped[] {
  const { options, operands } = leadingOptions(args, {});
  const onlyLooksUp = options.some(({ name }) => name === "-v" || name === "-V");
  return onlyLooksUp ? [] : [command(operands)];
}

function env(args: readonly string[]): Wrapped[] {
  const { options, operands } = leadingOptions(args, {
    short: "aCPSu",
    long: "argv0 chdir split-string unset",
  });
  const split = options.find(({ name }) => name === "-S" || name === "--split-string");
  if (!split) return [command(withoutAssignments(operands))];
  return [command(["env", ...splitEnvString(split.value ?? ""), ...args.slice(split.end)])];
}

function withoutAssignments(words: readonly string[]): readonly string[] {
  const start = words.findIndex((word) => !word.includes("="));
  return start < 0 ? [] : words.slice(start);
}

function sudo(args: readonly string[]): Wrapped[] {
  const words = withoutAssignments(leadingOptions(args, SUDO).operands);
  // Options may go on after an assignment.
  if (words[0]?.startsWith("-")) return [command(["sudo", ...words])];
  return words.length === 0 ? [{ type: "input", language: "bash" }] : [command(words)];
}

/** `-c SCRIPT`, wherever it stands among the operands. */
function commandOption(args: readonly string[]): Wrapped[] {
  const start = args.findIndex((word) => /^(-[a-z]*c|--command|--session-command)/.test(word));
  if (start < 0) return [{ type: "input", language: "bash" }];
  const { options } = leadingOptions(args.slice(start), { short: "c", long: "command session-command" });
  return [script(options.find(({ value }) => value !== undefined)?.value ?? "")];
}

function flock(args: readonly string[]): Wrapped[] {
  const syntax = { short: "Ew", long: "conflict-exit-code timeout wait" };
  const words = leadingOptions(args, syntax).operands.slice(1);
  return [words[0] === "-c" || words[0] === "--command" ? script(words[1] ?? "") : command(words)];
}

function find(args: readonly string[]): Wrapped[] {
  const actions: string[][] = [];
  let action: string[] | undefined;
  for (const word of args) {
    if (action === undefined) {
      if (!FIND_ACTIONS.includes(word)) continue;
      action = [];
      actions.push(action);
    } else if (word === ";" || (word === "+" && action.at(-1) === "{}")) action = undefined;
    else action.push(word);
  }
  return actions.map(command);
}
