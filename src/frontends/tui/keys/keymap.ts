// Turns keys into the actions that they are bound to.
import { isCancel, type Key } from "../terminal/keys.ts";
import { type Action, type Context, contextOf, defaultBindings } from "./actions.ts";
import { shownKeys, strokesOf } from "./strokes.ts";

/** Each action's strokes and chords. A chord may start with the word `leader`. */
export type Bindings = ReadonlyMap<Action, readonly string[]>;

/** A key, with what it is bound to. The first action that applies is the one to take. */
export interface Press extends Key {
  readonly actions: readonly Action[];
}

export function isBound({ actions }: Press, ...wanted: readonly Action[]): boolean {
  return actions.some((action) => wanted.includes(action));
}

/** What the table has for the first of the key's actions that is in it. */
export function lookUp<Value>(table: Partial<Record<Action, Value>>, { actions }: Press): Value | undefined {
  return actions.map((action) => table[action]).find((value) => value !== undefined);
}

/** With each of the leader's keys in place of the word. */
export function expanded(keys: string, bindings: Bindings): readonly string[] {
  if (!keys.startsWith("leader ")) return [keys];
  return (bindings.get("global.leader") ?? []).map((leader) => leader + keys.slice("leader".length));
}

export class Keymap {
  #bindings: Bindings | undefined;
  /** By context and keys. The first stroke of a chord is there with a space after it. */
  #index: Map<string, Action[]> | undefined;
  #chordStart: Key | undefined;

  get bindings(): Bindings {
    this.#bindings ??= defaultBindings();
    return this.#bindings;
  }

  set bindings(bindings: Bindings) {
    this.#bindings = bindings;
    this.#index = undefined;
  }

  /** The stroke that waits for a second one. */
  get pending(): string | undefined {
    return this.#chordStart && shownKeys(strokesOf(this.#chordStart)[0] ?? "");
  }

  /** As hints show them. */
  keysOf(action: Action): string[] {
    return (this.bindings.get(action) ?? []).flatMap((keys) => expanded(keys, this.bindings)).map(shownKeys);
  }

  /** The action's first key and then `meaning`, or nothing if it has no key. */
  hint(action: Action, meaning: string): string {
    const [first] = this.keysOf(action);
    return first === undefined ? "" : `${first} ${meaning}`;
  }

  /** Nothing at the start of a chord. Two keys that turn out to be no chord come one by one. */
  read(key: Key, contexts: readonly Context[]): Press[] {
    const start = this.#chordStart;
    this.#chordStart = undefined;
    if (start) return this.#endChord(start, key, contexts);
    const starts = strokesOf(key).map((stroke) => `${stroke} `);
    if (this.#actionsOf(starts, contexts).length === 0) return [this.single(key, contexts)];
    this.#chordStart = key;
    return [];
  }

  /** A key by itself, whatever came before it. */
  single(key: Key, contexts: readonly Context[]): Press {
    return { ...key, actions: this.#actionsOf(strokesOf(key), contexts) };
  }

  dropChord(): void {
    this.#chordStart = undefined;
  }

  #endChord(start: Key, key: Key, contexts: readonly Context[]): Press[] {
    const chords = strokesOf(start).flatMap((first) => strokesOf(key).map((second) => `${first} ${second}`));
    const actions = this.#actionsOf(chords, contexts);
    if (actions.length > 0) return [{ name: "chord", data: "", isInBurst: key.isInBurst, actions }];
    return isCancel(key) ? [] : [{ ...start, actions: [] }, this.single(key, contexts)];
  }

  #actionsOf(spellings: readonly string[], contexts: readonly Context[]): Action[] {
    this.#index ??= indexOf(this.bindings);
    const index = this.#index;
    return spellings.flatMap((keys) => contexts.flatMap((context) => index.get(`${context} ${keys}`) ?? []));
  }
}

function indexOf(bindings: Bindings): Map<string, Action[]> {
  const index = new Map<string, Action[]>();
  const add = (action: Action, keys: string): void => {
    const entry = `${contextOf(action)} ${keys}`;
    index.set(entry, [...(index.get(entry) ?? []), action]);
  };
  for (const [action, all] of bindings) {
    if (action === "global.leader") continue;
    for (const keys of all.flatMap((each) => expanded(each, bindings))) {
      add(action, keys);
      if (keys.includes(" ")) add(action, keys.slice(0, keys.indexOf(" ") + 1));
    }
  }
  return index;
}
