import { spellOut } from "../../../base/printable.ts";
import { bold, green, red, TINTS } from "../style.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR = /\x1b\[([\d;]*)m/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const AROUND_COLOURS = /(\x1b\[[\d;]*m)/;
const SHADE_STRENGTH = 0.16;
/** Where the background is unknown, a tinted line gets the `otherwise` style. */
const SHADES = [
  { tint: TINTS.added, towards: [46, 180, 80], otherwise: (text: string) => green(uncoloured(text)) },
  { tint: TINTS.removed, towards: [240, 70, 70], otherwise: (text: string) => red(uncoloured(text)) },
  { tint: TINTS.user, towards: [128, 128, 136], otherwise: bold },
];

// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const THEMED_COLOUR = /\x1b\[3([1-6])m/g;

/** What stands for red, green, yellow, blue, magenta and cyan, each as red, green and blue. It may be empty. */
export type Theme = readonly (readonly number[])[];

/** Turns styled lines into what this terminal can show. */
export class Palette {
  readonly #hasColour: boolean;
  /** Whether it is worth asking the terminal for its background. */
  readonly hasShades: boolean;
  /** Red, green and blue. */
  background: readonly number[] | undefined;
  theme: Theme = [];

  constructor(env: NodeJS.ProcessEnv) {
    this.#hasColour = !env.NO_COLOR;
    this.hasShades =
      this.#hasColour && (/^(truecolor|24bit)$/.test(env.COLORTERM ?? "") || Boolean(env.TMUX));
  }

  apply(styled: string): string {
    const line = withOnlyColours(styled);
    if (!line.includes("\x1b")) return line;
    const tinted = this.#tinted(line);
    return `${this.#hasColour ? this.recolour(tinted, this.theme) : uncoloured(tinted)}\x1b[0m`;
  }

  /** A terminal without 24-bit colour gets the nearest of its 256. */
  recolour(styled: string, theme: Theme): string {
    if (theme.length === 0 || !this.#hasColour) return styled;
    return styled.replace(THEMED_COLOUR, (_sequence, digit: string) => {
      const colour = theme[Number(digit) - 1] ?? [];
      return this.hasShades ? `\x1b[38;2;${colour.join(";")}m` : `\x1b[38;5;${inCube(colour)}m`;
    });
  }

  #tinted(line: string): string {
    const shade = SHADES.find(({ tint }) => line.startsWith(tint));
    if (!shade) return line;
    const text = line.slice(shade.tint.length);
    if (!this.background || !this.hasShades) return shade.otherwise(text);
    const mixed = this.background.map((value, i) =>
      Math.round(value + ((shade.towards[i] ?? value) - value) * SHADE_STRENGTH),
    );
    // Erasing fills the row with the shade, and leaves no spaces to copy or to wrap on a resize.
    return `\x1b[48;2;${mixed.join(";")}m\x1b[K${text}`;
  }
}

/** The cube's six levels are 0, 95, 135, 175, 215 and 255, and its colours are numbered from 16. */
function inCube(colour: readonly number[]): number {
  const levels = colour.map((value) => (value < 48 ? 0 : Math.max(1, Math.round((value - 55) / 40))));
  return 16 + levels.reduce((index, level) => 6 * index + level, 0);
}

/** Every line passes here, so text that was not made safe on its way still cannot act on the terminal. */
function withOnlyColours(line: string): string {
  const parts = line.split(AROUND_COLOURS);
  return parts.map((part, index) => (index % 2 === 0 ? spellOut(part) : part)).join("");
}

/** Keeps bold, dim and the like. */
function uncoloured(text: string): string {
  return text.replace(COLOUR, (_sequence, codes: string) => {
    const kept = codes.split(";").filter((code) => Number(code) < 30);
    return kept.length > 0 ? `\x1b[${kept.join(";")}m` : "";
  });
}
