// Gathers keys into one of Vim's commands: a count, an operator, and a motion or a text object.
import { type Context, DEFAULT_KEYS } from "../../keys/actions.ts";
import type { Press } from "../../keys/keymap.ts";
import { shownKeys, strokesOf } from "../../keys/strokes.ts";

const MAX_COUNT = 999;
export const OPERATORS = ["d", "c", "y", "<", ">", "gu", "gU", "g~"];
const TAKES_CHARACTER = ["f", "t", "F", "T", "r"];
/** An operator and a motion in one key. */
const SHORTHANDS = new Map([
  ["x", "dl"],
  ["X", "dh"],
  ["D", "d$"],
  ["C", "c$"],
  ["s", "cl"],
  ["S", "c_"],
  ["Y", "y_"],
]);

export interface Command {
  readonly key: string;
  readonly count?: number;
  readonly operator?: string;
  /** The character to find or to write, the name of a text object, or the text to search for. */
  readonly argument?: string;
  /** Set for a find that is repeated. */
  readonly isAgain?: boolean;
  /** The one that moving up or down aims for. */
  readonly column?: number;
}

export class CommandReader {
  /** The keys so far, as they are shown. */
  typed = "";
  #digits = "";
  #count: number | undefined;
  #operator: string | undefined;
  /** A key that the next one completes. */
  #prefix: string | undefined;
  #query = "";

  /** None while any character would do. */
  get contexts(): readonly Context[] {
    if (this.#prefix === "i" || this.#prefix === "a") return ["vim_text_object"];
    if (this.#prefix !== undefined) return [];
    return [this.#operator ? "vim_operator" : "vim_normal", "vim_search"];
  }

  reset(): void {
    this.typed = this.#digits = this.#query = "";
    this.#count = this.#operator = this.#prefix = undefined;
  }

  /** The Vim key that a press stands for, by the key map. Undefined if it is none of Vim's. */
  keyOf(press: Press): string | undefined {
    if (press.name === "escape") return "esc";
    const tables = this.contexts.map((context): [string, Record<string, string>] => [
      context,
      DEFAULT_KEYS[context],
    ]);
    const bound = tables.flatMap(([context, table]) =>
      press.actions.flatMap(
        (action) => (action.startsWith(context) && table[action.slice(context.length + 1)]) || [],
      ),
    );
    if (bound[0]) return shownKeys(bound[0].split(", ")[0] ?? "").replace(" ", "");
    if (press.name === "paste") return undefined;
    const [stroke = ""] = strokesOf(press);
    const wasUnbound = tables.some(([, table]) =>
      Object.values(table).some((keys) => keys.split(", ").includes(stroke)),
    );
    return wasUnbound && press.text ? "" : press.text;
  }

  /** Whether the text of a search is being typed. */
  get isSearching(): boolean {
    return this.#prefix === "/" || this.#prefix === "?";
  }

  search({ name, text = "" }: Press): Command | undefined {
    if (name === "enter") return this.#finish(this.#prefix ?? "", this.#query);
    if (name === "escape" || (name === "backspace" && this.#query === "")) return void this.reset();
    this.#query = name === "backspace" ? [...this.#query].slice(0, -1).join("") : this.#query + text;
    this.typed = this.#prefix + this.#query;
    return undefined;
  }

  /** Gives the command once it is whole. With a selection, an operator needs no motion. */
  read(key: string, hasSelection: boolean): Command | undefined {
    const prefix = this.#prefix;
    this.typed += key;
    this.#prefix = undefined;
    if (prefix === undefined) return this.#begin(key, hasSelection);
    return prefix === "g" ? this.#begin(`g${key}`, hasSelection) : this.#finish(prefix, key);
  }

  #begin(key: string, hasSelection: boolean): Command | undefined {
    const operator = this.#operator;
    const isObject = (key === "i" || key === "a") && (hasSelection || operator !== undefined);
    if (/^\d$/.test(key) && this.#digits + key !== "0") this.#digits += key;
    else if (isObject || [...TAKES_CHARACTER, "g", "/", "?"].includes(key)) this.#prefix = key;
    else if (operator) return this.#finish(key === operator || key === operator.at(-1) ? "_" : key);
    else if (hasSelection) return this.#finish(key);
    else if (OPERATORS.includes(key)) this.#startOperator(key);
    else return this.#single(key);
    return undefined;
  }

  #single(key: string): Command {
    const [operator, motion = key] = SHORTHANDS.get(key) ?? [];
    this.#operator = operator;
    return this.#finish(motion);
  }

  #startOperator(operator: string): void {
    this.#takeDigits();
    this.#operator = operator;
  }

  #takeDigits(): void {
    if (this.#digits !== "") this.#count = Math.min(MAX_COUNT, (this.#count ?? 1) * Number(this.#digits));
    this.#digits = "";
  }

  #finish(key: string, argument?: string): Command {
    this.#takeDigits();
    const command = { key, argument, count: this.#count, operator: this.#operator };
    this.reset();
    return command;
  }
}
