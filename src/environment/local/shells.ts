// Which shell runs a command, and with what arguments.
import { isAbsolute, win32 } from "node:path";
import { TiroError } from "../../base/errors.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { isExecutable } from "../../sandbox/trusted-programs.ts";

// Models write POSIX shell, which fish, nushell and csh do not read.
const POSIX_SHELL = /\/(bash|zsh|ksh|dash|sh)$/;
// Otherwise the output is in the console's code page.
const POWERSHELL_UTF8 = "try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new() } catch {}";

export interface ShellStart {
  readonly shell: string;
  readonly script: string;
  /** `login` runs the user's profile, and `none` not even the files that every start of the shell reads. */
  readonly startupFiles: "login" | "usual" | "none";
  readonly hasKeyboard: boolean;
}

export function userShell(env: ProcessEnv, platform: NodeJS.Platform): string {
  if (platform === "win32") {
    const current = win32.join(env.ProgramFiles ?? "C:\\Program Files", "PowerShell\\7\\pwsh.exe");
    return isExecutable(current) ? current : windowsProgram(env, "WindowsPowerShell\\v1.0\\powershell.exe");
  }
  const candidates = [env.SHELL ?? "", "/bin/bash", "/usr/bin/bash"];
  return (
    candidates.find((path) => isAbsolute(path) && POSIX_SHELL.test(path) && isExecutable(path)) ?? "/bin/sh"
  );
}

export function windowsProgram(env: ProcessEnv, name: string): string {
  return win32.join(env.SystemRoot ?? "C:\\Windows", "System32", name);
}

export function isPowerShell(shell: string): boolean {
  return ["pwsh", "powershell"].includes(nameOf(shell));
}

export function shellArguments({ shell, script, startupFiles, hasKeyboard }: ShellStart): string[] {
  if (isPowerShell(shell)) {
    const flags = [
      ...(startupFiles === "login" ? [] : ["-NoProfile"]),
      ...(hasKeyboard ? [] : ["-NonInteractive"]),
    ];
    return [shell, "-NoLogo", ...flags, "-Command", `${POWERSHELL_UTF8}; ${script}`];
  }
  const name = nameOf(shell);
  if (name === "cmd")
    throw new TiroError("cmd cannot be the shell. Use PowerShell, and call `cmd /c` from it.");
  if (startupFiles === "login") return [shell, "-lc", script];
  // Bash reads .bashrc even for -c when it believes that it was started by ssh.
  if (name === "bash") return [shell, "--norc", "-c", script];
  return name === "zsh" && startupFiles === "none" ? [shell, "-f", "-c", script] : [shell, "-c", script];
}

function nameOf(shell: string): string {
  return win32
    .basename(shell)
    .toLowerCase()
    .replace(/\.exe$/, "");
}
