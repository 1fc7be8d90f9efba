import { TINTS } from "../style.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR = /\x1b\[([\d;]*)m/g;
const SHADES = [
  { tint: TINTS.added, towards: [46, 180, 80], share: 0.16 },
  { tint: TINTS.removed, towards: [240, 70, 70], share: 0.16 },
  { tint: TINTS.user, towards: [128, 128, 136], share: 0.16 },
];

/** Turns styled lines into what this terminal can show. */
export class Palette {
  readonly #hasColour: boolean;
  /** Whether it is worth asking the terminal for its background. */
  readonly hasShades: boolean;
  readonly #shades = new Map<string, string>(SHADES.map(({ tint }) => [tint, ""]));

  constructor(env: NodeJS.ProcessEnv) {
    this.#hasColour = !env.NO_COLOR;
    this.hasShades =
      this.#hasColour && (/^(truecolor|24bit)$/.test(env.COLORTERM ?? "") || Boolean(env.TMUX));
  }

  setBackground(background: readonly number[]): void {
    for (const { tint, towards, share } of SHADES) {
      const mixed = background.map((value, i) => Math.round(value + ((towards[i] ?? value) - value) * share));
      // Erasing fills the row with the shade, and leaves no spaces to copy or to wrap on a resize.
      this.#shades.set(tint, `\x1b[48;2;${mixed.join(";")}m\x1b[K`);
    }
  }

  apply(line: string): string {
    if (!line.includes("\x1b")) return line;
    const tint = line.slice(0, TINTS.user.length);
    const shade = this.#shades.get(tint);
    const text = shade === undefined ? line : line.slice(tint.length);
    if (!this.#hasColour) return `${text.replace(COLOUR, withoutColour)}\x1b[0m`;
    return `${shade ?? ""}${text}\x1b[0m`;
  }
}

function withoutColour(_sequence: string, codes: string): string {
  const kept = codes.split(";").filter((code) => Number(code) < 30);
  return kept.length > 0 ? `\x1b[${kept.join(";")}m` : "";
}
