import type { Mail } from "../../protocol/events.ts";
import type { Ledger, Letter } from "./ledger.ts";

/** The mail of a whole tree. It is stored with the root, so it outlasts an unloaded agent and a killed process. */
export class Mailbox {
  readonly #ledger: Ledger;
  readonly #onLetter: (letter: Letter) => void;

  constructor(ledger: Ledger, onLetter: (letter: Letter) => void) {
    this.#ledger = ledger;
    this.#onLetter = onLetter;
  }

  send(to: string, kind: Letter["kind"], text: string): void {
    const letter: Letter = { type: "letter", to, kind, text };
    this.#ledger.add(letter);
    this.#onLetter(letter);
  }

  has(path: string, ...kinds: Letter["kind"][]): boolean {
    return this.#ledger.all("letter").some(([, { to, kind }]) => to === path && kinds.includes(kind));
  }

  /** A letter is struck off only once its reader has stored it. */
  *take(path: string): Iterable<Mail> {
    for (const [slot, { to, text }] of this.#ledger.all("letter")) {
      if (to !== path) continue;
      yield { role: "user", text };
      this.#ledger.remove(slot);
    }
  }
}
