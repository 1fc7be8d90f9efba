// Reads `[tui.keymap]`. An entry that cannot be used is left out, with the reason.
import * as v from "valibot";
import { isTable } from "../../../config/toml.ts";
import { type Action, type Context, contextOf, defaultBindings, MAIN_CONTEXTS } from "./actions.ts";
import { type Bindings, expanded } from "./keymap.ts";
import { isTyping, parseStroke } from "./strokes.ts";

const MAX_KEYS = 16;
const Keys = v.union([v.string(), v.pipe(v.array(v.string()), v.maxLength(MAX_KEYS))]);

/** Codex takes these under `global` too. */
const ALSO_GLOBAL = /^global(?=\.(submit|queue|toggle_shortcuts)$)/;
const FIXED_KEYS = ["ctrl-c", "ctrl-z"];
/** Esc never sends, grants or changes anything. */
const TAKES_ESC = /\.(interrupt_turn|skip_question|decline|deny|close.*|cancel.*)$/;
/** The contexts of each group are in use at the same time. */
const GROUPS: readonly (readonly Context[])[] = [
  MAIN_CONTEXTS,
  ["list", "approval"],
  ["vim_normal", "vim_search"],
];

export interface KeymapReading {
  readonly bindings: Bindings;
  /** By the entry's path below `tui.keymap`. */
  readonly problems: ReadonlyMap<string, string>;
}

export function readKeymap(table: unknown): KeymapReading {
  const reader = new KeymapReader();
  for (const [path, value] of entriesOf(table)) reader.take(path, value);
  reader.keepSubmit();
  return reader;
}

/** The leader comes first, since other entries are spelt with it. */
function entriesOf(table: unknown): [string, unknown][] {
  if (!isTable(table)) return table === undefined ? [] : [["", table]];
  const entries = Object.entries(table).flatMap(([context, actions]): [string, unknown][] =>
    isTable(actions)
      ? Object.entries(actions).map(([name, keys]) => [`${context}.${name}`, keys])
      : [[context, actions]],
  );
  const paths = entries.map(([path]) => path);
  return entries
    .filter(([path]) => !ALSO_GLOBAL.test(path) || !paths.includes(path.replace(ALSO_GLOBAL, "composer")))
    .sort(([a], [b]) => Number(b === "global.leader") - Number(a === "global.leader"));
}

class KeymapReader implements KeymapReading {
  readonly bindings = defaultBindings();
  readonly problems = new Map<string, string>();
  readonly #defaults = defaultBindings();
  readonly #chosen = new Set<Action>();

  take(path: string, value: unknown): void {
    const problem = this.#bind(path.replace(ALSO_GLOBAL, "composer") as Action, value);
    if (problem) this.problems.set(path, problem);
  }

  /** Without it, not even `/keymap` could be run. */
  keepSubmit(): void {
    if (this.bindings.get("composer.submit")?.length) return;
    this.#chosen.clear();
    this.#bind("composer.submit", "enter");
    this.problems.set("composer.submit", "sending needs a key, so it keeps enter");
  }

  /** Returns why not, if it cannot. */
  #bind(action: Action, value: unknown): string | undefined {
    if (!this.bindings.has(action)) return "Tiro has no such action";
    if (!v.is(Keys, value)) return `it takes a key, or a list of up to ${MAX_KEYS}`;
    const all: string[] = [];
    for (const written of [value].flat()) {
      const keys = parseKeys(written);
      if (keys === undefined) return `"${written.slice(0, 40)}" is not like ctrl-a, f5 or "ctrl-x ctrl-t"`;
      const problem = refusal(action, keys) ?? this.#conflict(action, keys);
      if (problem) return problem;
      all.push(keys);
    }
    for (const keys of all) this.#takeFromDefaults(action, keys);
    // Most terminals send the same for both, so a default on Ctrl+- would hide the user's choice.
    if (all.includes("ctrl-/") && !this.#chosen.has("composer.undo"))
      this.#takeFromDefaults(action, "ctrl--");
    this.bindings.set(action, [...new Set(all)]);
    this.#chosen.add(action);
    return undefined;
  }

  #conflict(action: Action, keys: string): string | undefined {
    const rival = [...this.#chosen].find((other) =>
      this.bindings.get(other)?.some((theirs) => this.#clash(action, keys, other, theirs)),
    );
    return rival && `${keys} is already the key of ${rival}`;
  }

  #takeFromDefaults(action: Action, keys: string): void {
    for (const [other, all] of this.bindings)
      this.bindings.set(
        other,
        all.filter((theirs) => !this.#clash(action, keys, other, theirs)),
      );
  }

  #clash(action: Action, keys: string, other: Action, theirs: string): boolean {
    if (action === other || !areRivals(contextOf(action), contextOf(other))) return false;
    // Two actions that share a key by default apply at different times, such as with an empty draft.
    if (this.#defaults.get(action)?.includes(keys) && this.#defaults.get(other)?.includes(theirs))
      return false;
    // The leader's key may start any chord.
    if (action === "global.leader" && theirs.includes(" ")) return false;
    if (other === "global.leader" && keys.includes(" ")) return false;
    const others = expanded(theirs, this.bindings);
    return expanded(keys, this.bindings).some((mine) =>
      others.some((each) => `${mine} `.startsWith(`${each} `) || each.startsWith(`${mine} `)),
    );
  }
}

function areRivals(one: Context, other: Context): boolean {
  return one === other || GROUPS.some((group) => group.includes(one) && group.includes(other));
}

function parseKeys(written: string): string | undefined {
  const words = written.trim().split(/\s+/);
  const strokes = words.map((word, index) =>
    word === "leader" && index === 0 && words.length === 2 ? word : parseStroke(word),
  );
  return words.length > 2 || strokes.includes(undefined) ? undefined : strokes.join(" ");
}

function refusal(action: Action, keys: string): string | undefined {
  const strokes = keys.split(" ");
  const [first = ""] = strokes;
  const fixed = strokes.find((stroke) => FIXED_KEYS.includes(stroke));
  if (fixed && !(keys === "ctrl-c" && TAKES_ESC.test(action))) return `${fixed} cannot be given another use`;
  if (strokes.includes("esc") && !(keys === "esc" && TAKES_ESC.test(action)))
    return "esc can only cancel, close or interrupt";
  if (action === "global.leader" && strokes.length > 1) return "the leader is a single key";
  const isWhileTyping = MAIN_CONTEXTS.includes(contextOf(action));
  if (isWhileTyping && isTyping(first) && !(action === "composer.toggle_shortcuts" && keys === first))
    return `${first} is needed for typing`;
  return undefined;
}
