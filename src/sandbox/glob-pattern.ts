// Absolute globs: `*`, `?`, `[a-z]`, `[!a-z]`, `{a,b}`, `**` for any folders, and `\` to escape. Dotfiles match.
import { TiroError } from "../base/errors.ts";
import { isInside } from "../base/paths.ts";

/** What is left of a glob to match, one name at a time. */
export type Pattern =
  | { readonly type: "name"; readonly name: RegExp; readonly rest: Pattern }
  | { readonly type: "anyFolders"; readonly rest: Pattern }
  | { readonly type: "matched" };

export interface Glob {
  /** The leading part that has no wildcard. */
  readonly base: string;
  /** The remaining parts, as they were written. */
  readonly parts: readonly string[];
}

const TOKEN = /\\.|\[[!^]?\]?[^\]]*\]|./gsu;
const WILDCARD_TOKEN = /^(\*|\?|\[.+\])$/s;

/** One glob for each alternative in braces. */
export function parseGlob(glob: string): Glob[] {
  return expandBraces(tokensOf(glob)).map((alternative) => {
    const parts = alternative.split("/").filter((part) => part !== "");
    const wildcard = parts.findIndex((part) => tokensOf(part).some((token) => WILDCARD_TOKEN.test(token)));
    const literal = wildcard === -1 ? parts : parts.slice(0, wildcard);
    return { base: `/${literal.map(unescaped).join("/")}`, parts: parts.slice(literal.length) };
  });
}

export function formatGlob({ base, parts }: Glob): string {
  return [base.replace(/[\\*?[\]{}]/g, "\\$&"), ...parts].join("/");
}

export function patternOf([part, ...rest]: readonly string[]): Pattern {
  if (part === undefined) return { type: "matched" };
  if (part === "**")
    return rest[0] === "**" ? patternOf(rest) : { type: "anyFolders", rest: patternOf(rest) };
  return { type: "name", name: nameExpression(part), rest: patternOf(rest) };
}

/** What is left of `patterns` inside the entry `name`. */
export function advance(patterns: readonly Pattern[], name: string): Pattern[] {
  const left: Pattern[] = [];
  for (let pattern of patterns) {
    if (pattern.type === "anyFolders") {
      if (!left.includes(pattern)) left.push(pattern);
      pattern = pattern.rest;
    }
    if (pattern.type === "name" && pattern.name.test(name) && !left.includes(pattern.rest))
      left.push(pattern.rest);
  }
  return left;
}

export function isMatched(pattern: Pattern): boolean {
  return pattern.type === "anyFolders" ? isMatched(pattern.rest) : pattern.type === "matched";
}

/** Whether `glob` matches `path` or a folder above it. */
export function coversPath(glob: string, path: string): boolean {
  return parseGlob(glob).some(({ base, parts }) => {
    if (!isInside(path, base)) return false;
    let patterns = [patternOf(parts)];
    for (const name of path.slice(base.length).split("/")) {
      if (name !== "" && !patterns.some(isMatched)) patterns = advance(patterns, name);
    }
    return patterns.some(isMatched);
  });
}

function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

/** Expands the innermost braces first. Those without a partner stand for themselves. */
function expandBraces(tokens: readonly string[]): string[] {
  const close = tokens.indexOf("}", Math.max(tokens.indexOf("{"), 0));
  const open = close === -1 ? -1 : tokens.lastIndexOf("{", close);
  if (open === -1) return [tokens.join("")];

  const choices: string[][] = [[]];
  for (const token of tokens.slice(open + 1, close)) {
    if (token === ",") choices.push([]);
    else choices.at(-1)?.push(token);
  }
  const [before, after] = [tokens.slice(0, open), tokens.slice(close + 1)];
  return [...new Set(choices.flatMap((choice) => expandBraces([...before, ...choice, ...after])))];
}

function nameExpression(part: string): RegExp {
  try {
    return new RegExp(`^${tokensOf(part).map(tokenExpression).join("")}$`, "su");
  } catch {
    throw new TiroError(`A denied glob has a range of characters that is not valid: ${part}. Correct it.`);
  }
}

function tokenExpression(token: string): string {
  if (token === "*") return ".*";
  if (token === "?") return ".";
  const [, negation, members] = /^\[([!^]?)(.+)\]$/s.exec(token) ?? [];
  if (members !== undefined) return `[${negation ? "^" : ""}${members.replace(/[\\[\]^]/g, "\\$&")}]`;
  return unescaped(token).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
