import * as languages from "@speed-highlight/core/languages";
import { type ShjLanguageData, type ShjToken, tokenizeWith } from "@speed-highlight/core/tokenize";
import { blue, cyan, dim, green, magenta, plain, red, type Style, yellow } from "../style.ts";

const MAX_LINE_LENGTH = 500;
const MAX_OPEN_LENGTH = 2000;
const GRAMMARS: Record<string, ShjLanguageData> = { ...languages };
const ALIASES: Readonly<Record<string, string>> = {
  bash: "sh shell zsh console",
  c: "h cc cpp c++ hpp cxx",
  diff: "patch",
  docker: "dockerfile",
  go: "golang",
  java: "kotlin kt cs csharp scala swift",
  js: "javascript jsx mjs cjs",
  json: "jsonc jsonl json5",
  make: "makefile",
  md: "markdown",
  pl: "perl",
  py: "python",
  rs: "rust",
  ts: "typescript tsx mts cts",
  xml: "svg",
  yaml: "yml",
};
const STYLES: Partial<Record<ShjToken, Style>> = {
  kwd: magenta,
  section: magenta,
  str: green,
  insert: green,
  deleted: red,
  err: red,
  cmnt: dim,
  num: yellow,
  bool: yellow,
  func: blue,
  class: cyan,
  type: cyan,
  var: cyan,
};

/** Colours code a line at a time, so that it can be printed as it streams. */
export class Highlighter {
  readonly #grammar: ShjLanguageData | undefined;
  /** The earlier lines of a string or comment that has not ended. */
  #open = "";

  /** `language` is a name, or a file's extension. */
  constructor(language: string) {
    const wanted = language.toLowerCase();
    const name = Object.keys(ALIASES).find((key) => ALIASES[key]?.split(" ").includes(wanted)) ?? wanted;
    this.#grammar = Object.hasOwn(GRAMMARS, name) ? GRAMMARS[name] : undefined;
  }

  /** `line` is safe to show. */
  next(line: string): string {
    const { styled, isOpen } = this.#colour(line);
    this.#open = isOpen && this.#open.length < MAX_OPEN_LENGTH ? `${this.#open}${line}\n` : "";
    return styled;
  }

  /** For a line that is still growing. */
  peek(line: string): string {
    return this.#colour(line).styled;
  }

  #colour(line: string): { styled: string; isOpen: boolean } {
    if (!this.#grammar || line.length > MAX_LINE_LENGTH) return { styled: line, isOpen: false };
    let styled = "";
    let isOpen = false;
    let offset = -this.#open.length;
    const add = (text: string, token?: ShjToken): void => {
      const part = line.slice(Math.max(0, offset), Math.max(0, offset + text.length));
      styled += ((token && STYLES[token]) || plain)(part);
      offset += text.length;
      if (text !== "") isOpen = token === "str" || token === "cmnt";
    };
    // What a word on the next line is taken for tells whether a string or comment runs on.
    tokenizeWith(`${this.#open}${line}\nx`, this.#grammar, add, { languages: GRAMMARS });
    return { styled, isOpen };
  }
}
