import { fail } from "./errors.ts";
import type { Token } from "./lexer.ts";
import type { Expression, Program } from "./syntax.ts";

const MAX_NESTING = 200;

const DESCRIPTIONS: Partial<Record<Token["kind"], string>> = {
  string: "a string",
  newline: "the end of the line",
  indent: "an indented line",
  dedent: "the end of the block",
  end: "the end of the file",
};

/** The grammar is recursive, so its parts are handed the parser of what they enclose. */
export type Parse = (reader: Reader) => Expression;

/** The parser's place in the tokens, and the names that it has met but not yet seen defined. */
export class Reader {
  readonly #tokens: readonly Token[];
  readonly freeNames: Program["freeNames"][number][] = [];
  #index = 0;
  #nesting = 0;

  constructor(tokens: readonly Token[]) {
    this.#tokens = tokens;
  }

  peek(ahead = 0): Token {
    return this.#tokens[this.#index + ahead] ?? { kind: "end", text: "", at: this.#tokens.at(-1)?.at ?? 0 };
  }

  next(): Token {
    const token = this.peek();
    this.#index++;
    return token;
  }

  sees(mark: string, ahead = 0): boolean {
    const { kind, text } = this.peek(ahead);
    return kind === "mark" && text === mark;
  }

  accept(mark: string): boolean {
    const isThere = this.sees(mark);
    if (isThere) this.#index++;
    return isThere;
  }

  expect(mark: string): void {
    if (!this.accept(mark)) this.failExpecting(`\`${mark}\``);
  }

  expectKind(kind: Token["kind"]): Token {
    return this.peek().kind === kind ? this.next() : this.failExpecting(DESCRIPTIONS[kind] ?? `a ${kind}`);
  }

  failExpecting(wanted: string): never {
    const { kind, text, at } = this.peek();
    return fail(`expected ${wanted} but found ${DESCRIPTIONS[kind] ?? `\`${text}\``}`, at);
  }

  /** Items between commas, up to and including `closer`. */
  listUntil<T>(closer: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.accept(closer)) {
      items.push(read());
      if (!this.accept(",") && !this.sees(closer)) this.failExpecting(`\`,\` or \`${closer}\``);
    }
    return items;
  }

  nested<T>(read: () => T): T {
    if (++this.#nesting > MAX_NESTING) fail("the code is nested too deeply", this.peek().at);
    const result = read();
    this.#nesting--;
    return result;
  }

  /** Ends a scope that began when `start` names were free. */
  bindSince(start: number, locals: ReadonlySet<string>): void {
    for (const use of this.freeNames.splice(start)) {
      if (!locals.has(use.name)) this.freeNames.push(use);
    }
  }
}
