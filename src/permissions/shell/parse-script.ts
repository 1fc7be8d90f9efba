// The shell parser, behind a guard: on deep substitutions it takes seconds to give up.
import { forEachChild, type ParsedScript, parse, type SyntaxNode } from "unbash";
import { unlessTooDeep } from "../../base/nesting.ts";

/** The parser reads a character again for each substitution that is open around it. */
const MAX_REREAD_CHARACTERS = 2_000_000;
/** No shorter script can come to that many. */
const SHORT_SCRIPT = 2000;
const PARENTHESES = /[$<>]?\(|\)/g;
/** With the strings and escapes that can hide a closing one. It misreads some, so its count gets leeway. */
const UNQUOTED_PARENTHESES = /[$<>]?\(|\)|\\.|'[^'\n]*'|"[^"$\n]*"/g;
const LEEWAY = 20;

/** Undefined for a script that is nested too deeply. */
export function parseScript(text: string): ParsedScript | undefined {
  return text.length > SHORT_SCRIPT && isTooDeep(text) ? undefined : parse(text);
}

function isTooDeep(text: string): boolean {
  return (
    rereadCharacters(text, PARENTHESES) > MAX_REREAD_CHARACTERS ||
    rereadCharacters(text, UNQUOTED_PARENTHESES) > MAX_REREAD_CHARACTERS * LEEWAY
  );
}

function rereadCharacters(text: string, tokens: RegExp): number {
  // For each open parenthesis, how many substitutions are open at it.
  const depths: number[] = [];
  let count = 0;
  let counted = 0;
  for (const { 0: token, index } of text.matchAll(tokens)) {
    const depth = depths.at(-1) ?? 0;
    count += depth * (index - counted);
    counted = index;
    if (token === ")") depths.pop();
    else if (/^[$<>]?\($/.test(token)) depths.push(token === "(" ? depth : depth + 1);
  }
  return count + (depths.at(-1) ?? 0) * (text.length - counted);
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
