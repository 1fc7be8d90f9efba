// The shell parser, behind a guard: on deep substitutions it takes seconds to give up.
import { forEachChild, type ParsedScript, parse, type SyntaxNode } from "unbash";
import { unlessTooDeep } from "../../base/nesting.ts";

/** The parser's own limit. */
const MAX_OPEN_SUBSTITUTIONS = 256;
const PARENTHESES = /[$<>]?\(|\)/g;
/** As those, with the strings and escapes that can hide a closing one. */
const UNQUOTED_PARENTHESES = /[$<>]?\(|\)|\\.|'[^']*'|"[^"$]*"/gs;

/** Undefined for a script that is nested too deeply. */
export function parseScript(text: string): ParsedScript | undefined {
  const isTooDeep = [PARENTHESES, UNQUOTED_PARENTHESES].some((tokens) => opensTooMany(text, tokens));
  return isTooDeep ? undefined : parse(text);
}

function opensTooMany(text: string, tokens: RegExp): boolean {
  if (text.length <= 2 * MAX_OPEN_SUBSTITUTIONS) return false;
  // For each open parenthesis, how many substitutions are open within it.
  const depths: number[] = [];
  for (const [token] of text.matchAll(tokens)) {
    const depth = depths.at(-1) ?? 0;
    if (depth > MAX_OPEN_SUBSTITUTIONS) return true;
    if (token === ")") depths.pop();
    else if (/^[$<>]?\($/.test(token)) depths.push(token === "(" ? depth : depth + 1);
  }
  return false;
}

/** Whether a shell that has read these lines waits for more: for a closing quote or word, or after `\`. */
export function awaitsMore(lines: string): boolean {
  const answer = unlessTooDeep(() => {
    const script = parseScript(lines);
    if (!script) return true;
    const errors = script.errors ?? [];
    // A shell drops a command with a syntax error, and starts afresh.
    if (errors.some(({ message }) => message.startsWith("unexpected"))) return false;
    return errors.length > 0 || lines.endsWith("\\\n") || (lines.includes("<<") && hasOpenHereDoc(script));
  });
  return answer ?? true;
}

function hasOpenHereDoc(node: SyntaxNode): boolean {
  if (node.type === "HereDoc") return node.closing === undefined;
  let isOpen = false;
  forEachChild(node, (child) => {
    isOpen ||= hasOpenHereDoc(child);
  });
  return isOpen;
}
