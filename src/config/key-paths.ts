// Dotted keys, such as `projects."/srv/app".trust_level`, as people write them.
import type { KeyPath } from "./toml.ts";

const KEY_PART = /^\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([^.=\]"'\s][^.=\]]*))\s*/;

/** Reads the dotted key that `text` starts with. Unlike TOML, it allows a bare part such as `/srv/app`. */
export function readKeyPath(text: string): { path: KeyPath; rest: string } | undefined {
  const [whole, doubleQuoted, singleQuoted, bare] = KEY_PART.exec(text) ?? [];
  const part = doubleQuoted === undefined ? (singleQuoted ?? bare?.trim()) : unquote(doubleQuoted);
  if (whole === undefined || part === undefined) return undefined;

  const rest = text.slice(whole.length);
  if (!rest.startsWith(".")) return { path: [part], rest };
  const tail = readKeyPath(rest.slice(1));
  return tail && { path: [part, ...tail.path], rest: tail.rest };
}

function unquote(quoted: string): string | undefined {
  try {
    return JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

export function formatKeyPath(path: KeyPath): string {
  return path.map((part) => (/^[\w-]+$/.test(part) ? part : JSON.stringify(part))).join(".");
}

/** The line of a valid TOML text that sets `path`, or else the inline table that holds it. */
export function findKeyLine(text: string, path: KeyPath): number | undefined {
  // The parser keeps no positions. Multi-line strings are blanked, since their lines may look like keys.
  const lines = text.replace(/("""|''')[\s\S]*?\1/g, (string) => string.replace(/[^\n]/g, " ")).split("\n");
  let header: KeyPath = [];
  for (const [index, line] of lines.entries()) {
    const opened = readHeader(line);
    if (opened && startsWith(opened, path)) return index + 1;
    header = opened ?? header;

    const key = readKeyPath(line);
    if (!key?.rest.startsWith("=")) continue;
    const assigned = [...header, ...key.path];
    if (startsWith(assigned, path) || startsWith(path, assigned)) return index + 1;
  }
  return undefined;
}

function readHeader(line: string): KeyPath | undefined {
  const brackets = /^\s*\[\[?/.exec(line)?.[0];
  const key = brackets === undefined ? undefined : readKeyPath(line.slice(brackets.length));
  return key && /^\]\]?\s*(#|$)/.test(key.rest) ? key.path : undefined;
}

function startsWith(path: KeyPath, prefix: KeyPath): boolean {
  return prefix.every((part, index) => path[index] === part);
}
