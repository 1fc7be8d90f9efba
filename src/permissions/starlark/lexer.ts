import { fail } from "./errors.ts";

export interface Token {
  /** A `mark` is an operator, a bracket or a keyword. An f-string is its parts between the marks `f"` and `"`. */
  readonly kind: "name" | "number" | "string" | "mark" | "newline" | "indent" | "dedent" | "end";
  readonly text: string;
  readonly at: number;
}

const KEYWORD = /^(and|break|continue|def|elif|else|for|if|in|lambda|not|or|pass|return)$/;
const RESERVED =
  /^(as|assert|async|await|class|del|except|finally|from|global|import|is|load|nonlocal|raise|try|while|with|yield)$/;
const NUMBER = /0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?/y;
const OPERATOR = /\*\*|->|\.\.\.|(\/\/|<<|>>|[-+*/%&|^<>=!])=?|[~.,;:()[\]{}]/y;
const CODE_ESCAPE = /([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})/y;
const ESCAPES: Readonly<Record<string, string>> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const MAX_BRACKETS = 100;
const MAX_NUMBER_LENGTH = 300;

export function tokenize(text: string): Token[] {
  return new Lexer(text).run();
}

class Lexer {
  readonly #text: string;
  readonly #tokens: Token[] = [];
  readonly #indents = [0];
  /** The offset of each bracket that is still open. */
  readonly #brackets: number[] = [];
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  run(): Token[] {
    while (this.#at < this.#text.length) {
      if (!this.#take(/[ \t]*(#[^\n]*)?(\n|$)/y)) this.#readLine();
    }
    this.#indentTo(0);
    this.#add("end", "", this.#at);
    return this.#tokens;
  }

  #readLine(): void {
    this.#indentTo(this.#take(/ */y)?.[0].length ?? 0);
    while (this.#brackets.length > 0 || (this.#text[this.#at] ?? "\n") !== "\n") this.#readToken();
    this.#add("newline", "", this.#at);
  }

  #indentTo(width: number): void {
    const current = (): number => this.#indents.at(-1) ?? 0;
    if (width > current()) {
      this.#indents.push(width);
      this.#add("indent", "", this.#at);
    }
    while (width < current()) {
      this.#indents.pop();
      this.#add("dedent", "", this.#at);
    }
    if (width !== current()) fail("this line's indentation matches no enclosing block", this.#at);
  }

  #readToken(): void {
    const at = this.#at;
    if (at >= this.#text.length) fail("this bracket is never closed", this.#brackets.at(-1));
    if (this.#take(/ +|\n|\\\n|#[^\n]*/y)) return;

    const [, prefix = "", quote] = this.#take(/(fr|f|r)?("""|'''|"|')/y) ?? [];
    if (quote) this.#readString(prefix, quote, at);
    else if (this.#take(/[A-Za-z_]\w*/y)) this.#addWord(at);
    else if (this.#take(NUMBER)) this.#addNumber(at);
    else if (this.#take(OPERATOR)) this.#addOperator(at);
    else if (this.#text[at] === "\t") fail("tabs are not allowed; use spaces", at);
    else fail(`unexpected character ${describeCharacter(this.#text.codePointAt(at) ?? 0)}`, at);
  }

  #addWord(at: number): void {
    const word = this.#text.slice(at, this.#at);
    if (RESERVED.test(word)) fail(`\`${word}\` is not available in a rules file`, at);
    this.#add(KEYWORD.test(word) ? "mark" : "name", word, at);
  }

  #addNumber(at: number): void {
    const number = this.#text.slice(at, this.#at);
    if (/^0\d+$/.test(number)) fail("a whole number cannot start with 0", at);
    if (number.length > MAX_NUMBER_LENGTH) fail("this number is too long", at);
    this.#add("number", number, at);
  }

  #addOperator(at: number): void {
    const operator = this.#text.slice(at, this.#at);
    if (/[([{]/.test(operator) && this.#brackets.push(at) > MAX_BRACKETS)
      fail("brackets are nested too deeply", at);
    if (/[)\]}]/.test(operator)) this.#brackets.pop();
    this.#add("mark", operator, at);
  }

  #readString(prefix: string, quote: string, at: number): void {
    const isTemplate = prefix.includes("f");
    if (isTemplate) this.#add("mark", 'f"', at);
    let value = "";
    while (!this.#text.startsWith(quote, this.#at)) {
      const character = this.#text[this.#at];
      if (character === undefined || (character === "\n" && quote.length === 1)) {
        fail("this string is never closed", at);
      }
      if (isTemplate && character === "{" && this.#text[this.#at + 1] !== "{") {
        this.#add("string", value, at);
        value = "";
        this.#readField();
      } else value += this.#readCharacter(prefix, quote);
    }
    this.#at += quote.length;
    this.#add("string", value, at);
    if (isTemplate) this.#add("mark", '"', this.#at);
  }

  /** The tokens from a `{` in an f-string to its `}`. */
  #readField(): void {
    const depth = this.#brackets.length;
    do this.#readToken();
    while (this.#brackets.length > depth);
  }

  #readCharacter(prefix: string, quote: string): string {
    const at = this.#at++;
    const character = this.#text.charAt(at);
    if (prefix.includes("f") && "{}".includes(character) && this.#text[this.#at++] !== character) {
      fail("write }} for a } in an f-string", at);
    }
    if (character !== "\\") return character;
    if (!prefix.includes("r")) return this.#readEscape(at);
    const next = this.#text.charAt(this.#at);
    if (prefix.includes("f") && next !== "\\" && next !== quote[0]) return character;
    this.#at++;
    return next === '"' || next === "'" ? next : character + next;
  }

  #readEscape(at: number): string {
    const code = this.#take(CODE_ESCAPE);
    if (code) {
      const point = code[1] ? Number.parseInt(code[1], 8) : Number.parseInt(code[0].slice(1), 16);
      return point <= 0x10ffff ? String.fromCodePoint(point) : fail("this escape names no character", at);
    }
    const letter = this.#text.charAt(this.#at++);
    if (/[xuU]/.test(letter)) fail(`\\${letter} needs hexadecimal digits; write \\\\ for a backslash`, at);
    return ESCAPES[letter] ?? `\\${letter}`;
  }

  #add(kind: Token["kind"], text: string, at: number): void {
    this.#tokens.push({ kind, text, at });
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text) ?? undefined;
    if (match) this.#at = pattern.lastIndex;
    return match;
  }
}

function describeCharacter(point: number): string {
  const character = String.fromCodePoint(point);
  const code = `U+${point.toString(16).toUpperCase().padStart(4, "0")}`;
  if (/[‘’“”]/.test(character)) return `${character} (${code}); use straight quotes`;
  return /[\p{C}\p{Z}]/u.test(character) ? code : `${character} (${code})`;
}
