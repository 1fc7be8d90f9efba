// Whether the sandbox made a command fail. Output can be forged, so a finding offers a grant and never makes one.
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { ancestors, realPath } from "../base/paths.ts";
import { NO_PERMISSIONS, type Permissions } from "../protocol/approvals.ts";
import { accessTo, type Confinement } from "./confinement.ts";
import { isGrantable } from "./widen.ts";

export interface Denial {
  /** What was withheld, such as "writing /etc/hosts". */
  readonly what: string;
  /** The least that would let it through, if that is less than leaving the sandbox. */
  readonly remedy: Permissions | undefined;
}

export interface Evidence {
  readonly output: string;
  readonly exitCode: number;
  readonly cwd: string;
  readonly confinement: Confinement;
  /** Whether a refused write reads as a lack of permission, as it does where no mounts enforce the policy. */
  readonly writesFailAsPermission: boolean;
}

const MAX_LINE_LENGTH = 2000;
const MAX_LINES = 200;
const FILE_ERROR =
  /read-only file system|permission denied|operation not permitted|(?:device or )?resource busy/i;
const QUOTED = /['"‘`]([^'"‘’`]+)['"’`]/.source;
/** As in `: '/x'` and `, open '/x'`. */
const PATH_AFTER = new RegExp(`^(?: or locked)?[:,] (?:\\w+ )?${QUOTED}`);
/** As in `'/x': `, `/x: ` and `/x (`. */
const PATH_BEFORE = new RegExp(`(?:${QUOTED}|([^\\s:]+))(?:: | \\()$`);
const CHANGES_FOLDER = /remove|unlink|rename|move|rmdir/i;
const NETWORK_ERROR =
  /could not resolve host|temporary failure in name resolution|network is unreachable|\b(?:EAI_AGAIN|ENETUNREACH)\b/i;
const SOCKET_ERROR =
  /\b(?:listen|connect|bind) E(?:PERM|ACCES)\b.*\/|\bunix\b.*(?:not permitted|permission denied)/i;

/** False if no look at the files could find a denial in this output. */
export function mayShowDenial(output: string): boolean {
  return (
    FILE_ERROR.test(output) || NETWORK_ERROR.test(output) || linesMatching(output, SOCKET_ERROR).length > 0
  );
}

export function findDenial(evidence: Evidence): Denial | undefined {
  const { output, exitCode, confinement } = evidence;
  const fileErrors = FILE_ERROR.test(output) ? linesMatching(output, FILE_ERROR) : [];
  for (const line of fileErrors) {
    const denial = deniedPath(line, evidence);
    if (denial) return denial;
  }

  // The rest names no path that can be checked, so it counts only when the command failed.
  if (exitCode === 0) return undefined;
  if (confinement.network === "off" && NETWORK_ERROR.test(output)) {
    return { what: "the network", remedy: { ...NO_PERMISSIONS, network: true } };
  }
  if (confinement.unixSockets !== "all" && linesMatching(output, SOCKET_ERROR).length > 0) {
    const maskingHelps = confinement.unixSockets === "own" && /\b(?:listen|bind)\b/.test(output);
    return {
      what: "a unix socket",
      remedy: maskingHelps ? { ...NO_PERMISSIONS, unixSockets: true } : undefined,
    };
  }
  return undefined;
}

function linesMatching(output: string, pattern: RegExp): string[] {
  const lines = output.split("\n").filter((line) => line.length <= MAX_LINE_LENGTH && pattern.test(line));
  return lines.slice(-MAX_LINES);
}

function deniedPath(
  line: string,
  { cwd, confinement, writesFailAsPermission }: Evidence,
): Denial | undefined {
  const error = FILE_ERROR.exec(line);
  const name = error && nameBeside(line, error);
  if (!error || !name || name.includes("\0")) return undefined;

  const path = realPath(resolve(cwd, name));
  const access = accessTo(confinement, path);
  const isAboutMounts = /read-only|busy/i.test(error[0]);
  if (access === "deny") {
    const remedy = isGrantable(confinement, path) ? { ...NO_PERMISSIONS, read: [path] } : undefined;
    return { what: `access to ${path}`, remedy };
  }
  if (access === "write" || !(isAboutMounts || writesFailAsPermission)) return undefined;
  // Being busy tells of the sandbox only where it has put a mount.
  if (/busy/i.test(error[0]) && !confinement.rules.some((rule) => rule.path === path)) return undefined;

  // Only what exists can be mounted; and to remove or rename a file is to write its folder.
  const existing = ancestors(CHANGES_FOLDER.test(line) ? dirname(path) : path).find(existsSync) ?? path;
  // Git writes lock files and logs all over its folder, whichever file it names.
  const grant = ancestors(existing).find((folder) => basename(folder) === ".git") ?? existing;
  const remedy = isGrantable(confinement, grant) ? { ...NO_PERMISSIONS, write: [grant] } : undefined;
  return { what: `writing ${path}`, remedy };
}

function nameBeside(line: string, error: RegExpExecArray): string | undefined {
  const after = PATH_AFTER.exec(line.slice(error.index + error[0].length));
  const before = PATH_BEFORE.exec(line.slice(0, error.index));
  return after?.[1] ?? before?.[1] ?? before?.[2];
}
