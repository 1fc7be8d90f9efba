// Commands that call for a second look even where no rule names them.
import type { Findings, FoundCommand } from "../shell/find-commands.ts";
import { hasOption, leadingOptions } from "../shell/options.ts";

const MAX_WRAPPERS = 8;

const GIT_OPTIONS = { short: "Cc", long: "git-dir work-tree namespace config-env attr-source" };
const HARMLESS_DEVICE = /^\/dev\/(null|zero|full|tty|stdout|stderr|fd\/\d+|shm\/[^.].*)$/;

const WIPES_A_DISK = ["format-volume", "clear-disk", "initialize-disk", "remove-partition", "diskpart"];
const OPENS_A_URL = /^(start-process|invoke-item|explorer|mshta|rundll32|msedge|chrome|firefox|iexplore)$/;
const WINDOWS_DOWNLOAD = /^(invoke-webrequest|invoke-restmethod|start-bitstransfer)$/;

/** Why the script is dangerous, in the sandbox or out of it. */
export function dangerOf(findings: Findings): string | undefined {
  if (findings.isTooDeep || findings.wrapperDepth > MAX_WRAPPERS)
    return "it nests commands too deeply to check";
  const windowsCommands = findings.commands.filter((command) => command.isWindows);
  if (evaluatesDownload(windowsCommands)) return "it runs a download as a script";
  return firstReason(findings.commands, (command) =>
    command.isWindows ? windowsDanger(command) : forcedRemoval(command),
  );
}

/** Why the script is dangerous once no sandbox holds it. */
export function dangerOutsideSandboxOf(findings: Findings): string | undefined {
  if (findings.runsDownload) return "it runs a download as a script";
  return firstReason(findings.commands, ({ name, words }) => lastingDamage(name, words.slice(1)));
}

function firstReason(
  commands: readonly FoundCommand[],
  reasonFor: (command: FoundCommand) => string | undefined,
): string | undefined {
  return commands.map(reasonFor).find((reason) => reason !== undefined);
}

function forcedRemoval({ name, words }: FoundCommand): string | undefined {
  return name === "rm" && hasOption(words.slice(1), "f", "force")
    ? "it removes files by force (rm -f)"
    : undefined;
}

function lastingDamage(name: string, args: readonly string[]): string | undefined {
  const isDevice = (path: string): boolean => path.startsWith("/dev/") && !HARMLESS_DEVICE.test(path);
  if (name === "git") return gitDamage(leadingOptions(args, GIT_OPTIONS).operands);
  if (name === "find" && args.includes("-delete")) return "it deletes what it finds (find -delete)";
  if (name === "dd" && args.some((word) => word.startsWith("of=") && isDevice(word.slice("of=".length)))) {
    return "it overwrites a device (dd)";
  }
  const makesFileSystem = /^(mkfs(\..+)?|mke2fs|mkswap|newfs(_.+)?)$/.test(name);
  return makesFileSystem && args.some(isDevice) ? "it formats a device (mkfs)" : undefined;
}

function gitDamage([subcommand, ...args]: readonly string[]): string | undefined {
  if (subcommand === "reset" && hasOption(args, undefined, "hard")) {
    return "it discards uncommitted changes (git reset --hard)";
  }
  if (subcommand === "clean" && hasOption(args, "f", "force"))
    return "it deletes untracked files (git clean -f)";
  const forces = (word: string): boolean => /^(\+.|--force-w|--mirror$)/.test(word);
  if (subcommand === "push" && (hasOption(args, "f", "force") || args.some(forces))) {
    return "it overwrites history on a remote (git push --force)";
  }
  return undefined;
}

function windowsDanger({ name, words }: FoundCommand): string | undefined {
  const args = words.slice(1);
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  if (name === "remove-item") {
    if (has(/^-(f|fo|for|forc|force|rf|fr)(:|$)/i)) return "it removes files by force (Remove-Item -Force)";
    if (has(/^(\/\w)*\/f(\/\w)*$/i)) return "it removes files by force (del /f)";
    if (has(/^(\/\w)*\/s(\/\w)*$/i)) return "it removes a whole folder tree (rd /s)";
  }
  if (WIPES_A_DISK.includes(name) || (name === "format" && has(/^[a-z]:/i))) return "it wipes a disk";
  return OPENS_A_URL.test(name) && has(/\bhttps?:\/\//i) ? "it opens a URL in another program" : undefined;
}

/** A download can reach `iex` through any variable, so it is enough that both stand in the script. */
function evaluatesDownload(commands: readonly FoundCommand[]): boolean {
  const downloads = ({ name, words }: FoundCommand): boolean =>
    WINDOWS_DOWNLOAD.test(name) || words.some((word) => /\.download(string|data|file)/i.test(word));
  return commands.some(({ name }) => name === "invoke-expression") && commands.some(downloads);
}
