// The list under the composer: commands after `/`, files after `@`, skills after `$`.
import type { SkillInfo } from "../../../protocol/extensions/skills.ts";
import type { FileMatch } from "../../../protocol/setup.ts";
import { windowStart } from "../dialogs/option-rows.ts";
import { isBound, type Press } from "../keys/keymap.ts";
import { excerpt, pad, safeLine, widthOf } from "../layout.ts";
import type { SlashCommand } from "../slash/command.ts";
import { bold, cyan, dim, plain } from "../style.ts";
import type { Composer } from "./composer.ts";

const SHOWN_ROWS = 10;
const COMMAND = /^\/[\w:.-]*$/;
const FILE_OR_SKILL = /(?<=^|\s)(@[^\s:]*|\$[\w:-]*)$/;

export interface SuggestionSources {
  commands(): readonly SlashCommand[];
  files(query: string): Promise<readonly FileMatch[]>;
  skills(): Promise<readonly SkillInfo[]>;
  refresh(): void;
}

interface Suggestion {
  readonly label: string;
  readonly insertion: string;
  readonly group?: string;
  readonly detail?: string;
}

export class Suggestions {
  readonly #composer: Composer;
  readonly #sources: SuggestionSources;
  /** The word that is being completed. */
  #word = "";
  #list: readonly Suggestion[] = [];
  /** The word that the list was made for. */
  #listedWord = "";
  #selected = 0;

  constructor(composer: Composer, sources: SuggestionSources) {
    this.#composer = composer;
    this.#sources = sources;
  }

  /** Follows the text after a change. */
  update(): void {
    const word = this.#currentWord();
    if (word === this.#word) return;
    this.#word = word;
    if (word === "" || word.startsWith("/")) {
      this.#show(word === "" ? [] : commandsLike(word.slice(1), this.#sources.commands()));
      return;
    }
    // Until the answer comes, a file list that is one letter old is better than a blink.
    if (!this.#list[0]?.insertion.startsWith(word.charAt(0))) this.#list = [];
    const show = (list: readonly Suggestion[]): void => {
      if (word === this.#word) this.#show(list);
    };
    this.#lookUp(word).then(show, () => show([]));
  }

  /** What has become of the key, if the list took it. Enter completes a command, which is then to be run. */
  key(key: Press): "taken" | "completedCommand" | undefined {
    const chosen = this.#list[this.#selected];
    if (!chosen || this.#word !== this.#currentWord()) return undefined;
    if (key.name === "tab" || key.name === "enter") return this.#complete(chosen, key.name === "enter");
    if (key.name === "escape") this.#list = [];
    else if (isBound(key, "editor.move_up")) this.#step(-1);
    else if (isBound(key, "editor.move_down")) this.#step(1);
    else return undefined;
    return "taken";
  }

  #step(step: number): void {
    this.#selected = (this.#selected + step + this.#list.length) % this.#list.length;
  }

  #complete({ insertion }: Suggestion, isEnter: boolean): ReturnType<Suggestions["key"]> {
    const isCommand = this.#word.startsWith("/");
    // A name that is typed in full needs no completing.
    if (isEnter && insertion === this.#word) return isCommand ? "completedCommand" : undefined;
    if (this.#listedWord !== this.#word) return "taken";
    this.#composer.field.replaceBack(this.#word.length, `${insertion} `);
    this.#list = [];
    return isEnter && isCommand ? "completedCommand" : "taken";
  }

  render(): string[] {
    if (this.#word !== this.#currentWord()) return [];
    const first = windowStart(this.#selected, this.#list.length, SHOWN_ROWS);
    const shown = this.#list.slice(first, first + SHOWN_ROWS);
    const labelWidth = columnWidth(this.#list.map(({ label }) => label));
    const groupWidth = columnWidth(this.#list.map(({ group = "" }) => group));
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
    if (!this.#composer.isTyping) return "";
    const { text, beforeCursor } = this.#composer.field;
    if (text === beforeCursor && COMMAND.test(text)) return text;
    return text.startsWith("!") ? "" : (FILE_OR_SKILL.exec(beforeCursor)?.[0] ?? "");
  }

  async #lookUp(word: string): Promise<Suggestion[]> {
    const query = word.slice(1);
    if (word.startsWith("@")) return (await this.#sources.files(query)).map(fileSuggestion);
    return (await this.#sources.skills())
      .filter(({ name }) => name.startsWith(query) || name.includes(`:${query}`))
      .map(({ name, description }) => ({
        label: `$${safeLine(name)}`,
        insertion: `$${name}`,
        detail: excerpt(description),
      }));
  }

  #show(list: readonly Suggestion[]): void {
    this.#list = list;
    this.#listedWord = this.#word;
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

/** With a gap after it, unless it is empty. */
function columnWidth(texts: readonly string[]): number {
  const widest = Math.max(0, ...texts.map(widthOf));
  return widest === 0 ? 0 : widest + 2;
}
