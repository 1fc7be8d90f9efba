// The list under the composer: commands after `/`, files after `@`.
import type { FileMatch } from "../../../protocol/setup.ts";
import { windowStart } from "../dialogs/choice.ts";
import { pad, safeLine, widthOf } from "../layout.ts";
import type { SlashCommand } from "../slash/command.ts";
import { bold, cyan, dim, plain } from "../style.ts";
import type { Key } from "../terminal/keys.ts";
import type { TextField } from "./text-field.ts";

const SHOWN_ROWS = 10;
const COMMAND = /^\/[\w:.-]*$/;
const FILE = /(?<=^|\s)@[^\s:]*$/;

export interface SuggestionSources {
  commands(): readonly SlashCommand[];
  files(query: string): Promise<readonly FileMatch[]>;
  refresh(): void;
}

interface Suggestion {
  readonly label: string;
  readonly insertion: string;
  readonly group?: string;
  readonly detail?: string;
}

export class Suggestions {
  readonly #field: TextField;
  readonly #sources: SuggestionSources;
  /** The word that is being completed. */
  #word = "";
  #list: readonly Suggestion[] = [];
  #selected = 0;

  constructor(field: TextField, sources: SuggestionSources) {
    this.#field = field;
    this.#sources = sources;
  }

  /** Follows the text after a change. */
  update(): void {
    const word = this.#currentWord();
    if (word === this.#word) return;
    this.#word = word;
    if (!word.startsWith("@")) {
      this.#show(word === "" ? [] : commandsLike(word.slice(1), this.#sources.commands()));
      return;
    }
    const show = (matches: readonly FileMatch[]): void => {
      if (word === this.#word) this.#show(matches.map(fileSuggestion));
    };
    this.#sources.files(word.slice(1)).then(show, () => show([]));
  }

  /** Returns whether it took the key. Enter completes a command, and is passed on to run it. */
  key({ name }: Key): boolean {
    const chosen = this.#list[this.#selected];
    if (!chosen || this.#word !== this.#currentWord()) return false;
    if (name === "up" || name === "down") {
      this.#selected = (this.#selected + (name === "up" ? -1 : 1) + this.#list.length) % this.#list.length;
      return true;
    }
    if (name === "tab" || name === "enter")
      this.#field.replaceBack(this.#word.length, `${chosen.insertion} `);
    else if (name !== "escape") return false;
    this.#list = [];
    return name !== "enter" || this.#word.startsWith("@");
  }

  render(): string[] {
    if (this.#word !== this.#currentWord()) return [];
    const first = windowStart(this.#selected, this.#list.length, SHOWN_ROWS);
    const shown = this.#list.slice(first, first + SHOWN_ROWS);
    const widest = (texts: readonly string[]): number =>
      Math.max(0, ...texts.map((text) => text && widthOf(text) + 2).map(Number));
    const labelWidth = widest(this.#list.map(({ label }) => label));
    const groupWidth = widest(this.#list.map(({ group = "" }) => group));
    const rows = shown.map(({ label, group = "", detail }, row) => {
      const isSelected = first + row === this.#selected;
      const heading = pad(group === shown[row - 1]?.group ? "" : dim(group), groupWidth);
      const text = detail ? pad(label, labelWidth) + (isSelected ? plain : dim)(detail) : label;
      return isSelected ? `  ${heading}${cyan(`› ${text}`)}` : `  ${heading}  ${text}`;
    });
    const hidden = this.#list.length - first - shown.length;
    return shown.length < this.#list.length ? [...rows, dim(hidden > 0 ? `  ↓ ${hidden} more` : "")] : rows;
  }

  #currentWord(): string {
    const { text, beforeCursor } = this.#field;
    return (COMMAND.exec(text === beforeCursor ? text : "") ?? FILE.exec(beforeCursor))?.[0] ?? "";
  }

  #show(list: readonly Suggestion[]): void {
    this.#list = list;
    this.#selected = 0;
    this.#sources.refresh();
  }
}

/** The whole list is shown in its groups. A search puts the closest names first. */
function commandsLike(query: string, commands: readonly SlashCommand[]): Suggestion[] {
  const rank = ({ name, aliases = [] }: SlashCommand): number =>
    name === query || aliases.includes(query) ? 0 : name.indexOf(query) + 1;
  return commands
    .filter(({ name, aliases = [] }) => name.includes(query) || aliases.includes(query))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, summary, group }) => ({
      label: `/${safeLine(name)}`,
      insertion: `/${name}`,
      detail: safeLine(summary),
      group: query === "" ? group : undefined,
    }));
}

function fileSuggestion({ path, indices }: FileMatch): Suggestion {
  let index = 0;
  let label = "";
  for (const character of path) {
    label += (indices.includes(index) ? bold : plain)(safeLine(character));
    index += character.length;
  }
  return { label, insertion: /[\s:]/.test(path) ? `@"${path}"` : `@${path}` };
}
