// Well-known colour schemes, under the names that Codex's `tui.theme` has for them.

/** What takes the place of the terminal's red, green, yellow, blue, magenta and cyan. */
const THEMES: Readonly<Record<string, string>> = {
  ansi: "",
  "catppuccin-frappe": "e78284 a6d189 e5c890 8caaee ca9ee6 81c8be",
  "catppuccin-latte": "d20f39 40a02b df8e1d 1e66f5 8839ef 179299",
  "catppuccin-macchiato": "ed8796 a6da95 eed49f 8aadf4 c6a0f6 8bd5ca",
  "catppuccin-mocha": "f38ba8 a6e3a1 f9e2af 89b4fa cba6f7 94e2d5",
  dracula: "ff5555 50fa7b f1fa8c bd93f9 ff79c6 8be9fd",
  github: "cf222e 116329 9a6700 0969da 8250df 1b7c83",
  "gruvbox-dark": "fb4934 b8bb26 fabd2f 83a598 d3869b 8ec07c",
  "gruvbox-light": "9d0006 79740e b57614 076678 8f3f71 427b58",
  "monokai-extended": "f92672 a6e22e e6db74 66d9ef ae81ff a1efe4",
  nord: "bf616a a3be8c ebcb8b 81a1c1 b48ead 88c0d0",
  "one-half-dark": "e06c75 98c379 e5c07b 61afef c678dd 56b6c2",
  "one-half-light": "e45649 50a14f c18401 0184bc a626a4 0997b3",
  "solarized-dark": "dc322f 859900 b58900 268bd2 d33682 2aa198",
  "solarized-light": "dc322f 859900 b58900 268bd2 d33682 2aa198",
  zenburn: "cc9393 7f9f7f f0dfaf 8cd0d3 dc8cc3 93e0e3",
};

export const THEME_NAMES = Object.keys(THEMES);

/** Six colours as red, green and blue; none for the terminal's own. Undefined for a name that is not known. */
export function themeColours(name: string): number[][] | undefined {
  if (!Object.hasOwn(THEMES, name)) return undefined;
  return (THEMES[name]?.match(/\w+/g) ?? []).map((hex) => [...Buffer.from(hex, "hex")]);
}
