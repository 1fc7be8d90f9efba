/** Follows JSON that arrives in pieces, to tell when it cannot be whole without reading it all again. */
export class OpenBraces {
  #depth = 0;
  #isInString = false;
  #isEscaped = false;

  get areClosed(): boolean {
    return this.#depth === 0;
  }

  follow(piece: string): void {
    for (const character of piece) {
      if (this.#isEscaped) this.#isEscaped = false;
      else if (character === '"') this.#isInString = !this.#isInString;
      else if (this.#isInString) this.#isEscaped = character === "\\";
      else if (character === "{") this.#depth++;
      else if (character === "}") this.#depth--;
    }
  }
}
