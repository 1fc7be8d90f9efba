import { PatchError } from "./patch-error.ts";

export const BEGIN_PATCH = "*** Begin Patch";
export const END_PATCH = "*** End Patch";
export const END_OF_FILE = "*** End of File";

const FENCE = /^(`{3,}|~{3,})[\w -]*$/;
const HEREDOC = /^(?:apply_?patch *)?<<-? *(?<quote>['"]?)(\w+)\k<quote>$/;
const MAX_QUOTED_CHARACTERS = 120;

/** Walks the lines between a patch's first and last markers. Line numbers count from the text as it was sent. */
export class PatchReader {
  readonly #lines: readonly string[];
  #next = 0;
  #last: number;

  constructor(text: string) {
    this.#lines = text.split(/\r?\n/);
    this.#last = this.#lines.length - 1;
    this.#unwrap();
    if (this.#trimmed(this.#next) !== BEGIN_PATCH)
      throw this.unexpected(`Start with the line '${BEGIN_PATCH}'.`);
    if (this.#trimmed(this.#last) !== END_PATCH) {
      throw this.error(`The patch stops short. End it with the line '${END_PATCH}'.`, this.#last + 1);
    }
    this.#next++;
    this.#last--;
  }

  get lineNumber(): number {
    return this.#next + 1;
  }

  peek(ahead = 0): string | undefined {
    return this.#next + ahead <= this.#last ? this.#lines[this.#next + ahead] : undefined;
  }

  skip(count = 1): void {
    this.#next += count;
  }

  /** Returns how many there were. */
  skipBlankLines(): number {
    const from = this.#next;
    while (this.peek()?.trim() === "") this.skip();
    return this.#next - from;
  }

  error(problem: string, lineNumber = this.lineNumber): PatchError {
    return new PatchError(`invalid patch: line ${lineNumber}: ${problem}`);
  }

  unexpected(advice: string): PatchError {
    const line = this.#lines[this.#next] ?? "";
    return this.error(`Unexpected '${line.slice(0, MAX_QUOTED_CHARACTERS).trimEnd()}'. ${advice}`);
  }

  /** Steps inside blank lines, Markdown fences and heredocs. */
  #unwrap(): void {
    for (;;) {
      while (this.#next < this.#last && this.#trimmed(this.#next) === "") this.#next++;
      while (this.#next < this.#last && this.#trimmed(this.#last) === "") this.#last--;
      const opening = this.#trimmed(this.#next);
      const closing = FENCE.exec(opening)?.[1] ?? HEREDOC.exec(opening)?.[2];
      if (closing === undefined || this.#next >= this.#last) return;
      this.#next++;
      if (this.#trimmed(this.#last) === closing) this.#last--;
    }
  }

  #trimmed(index: number): string {
    return this.#lines[index]?.trim() ?? "";
  }
}
