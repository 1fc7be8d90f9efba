import { type Pattern, parseGlob, patternOf } from "../glob-pattern.ts";

const NAME_TOKEN = /\\.|\[(?:\\.|[^\\\]])*\]|./gsu;
const ANY_CHARACTER = "[^/]";

/** POSIX regular expressions for the paths that a glob matches, and all below them. */
export function globExpressions(glob: string): string[] {
  return parseGlob(glob).map(({ base, parts }) => {
    const start = base === "/" ? "" : base.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return `^${start}${expressionOf(patternOf(parts))}(/.*)?$`;
  });
}

function expressionOf(pattern: Pattern): string {
  if (pattern.type === "matched") return "";
  if (pattern.type === "anyFolders") return `(/[^/]+)*${expressionOf(pattern.rest)}`;
  const unanchored = pattern.name.source.slice(1, -1);
  return `/${unanchored.replace(NAME_TOKEN, withinOneName)}${expressionOf(pattern.rest)}`;
}

function withinOneName(token: string): string {
  if (token === ".") return ANY_CHARACTER;
  if (!token.startsWith("[")) return token;
  // POSIX has no escapes in a class, and hiding too much is the safe mistake.
  if (token.includes("\\")) return ANY_CHARACTER;
  return token.replace(/^(\[\^.*?)(-?\])$/s, "$1/$2");
}
