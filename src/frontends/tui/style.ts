// Text uses the terminal's own sixteen colours, so it suits a light theme as well as a dark one.

export type Style = (text: string) => string;

function style(on: number, off: number): Style {
  const [open, close] = [`\x1b[${on}m`, `\x1b[${off}m`];
  return (text) => (text === "" ? "" : open + text.replaceAll(close, close + open) + close);
}

export const plain: Style = (text) => text;
export const bold = style(1, 22);
export const dim = style(2, 22);
export const italic = style(3, 23);
export const underline = style(4, 24);
export const inverse = style(7, 27);
export const struck = style(9, 29);
export const red = style(31, 39);
export const green = style(32, 39);
export const yellow = style(33, 39);
export const blue = style(34, 39);
export const magenta = style(35, 39);
export const cyan = style(36, 39);

/** Put at the start of a line, each tints all of it. The palette swaps it for a shade of the background. */
export const TINTS = { added: "\x1b[42m", removed: "\x1b[41m", user: "\x1b[47m" } as const;

/** Where the terminal's cursor goes. It has no width. */
export const CURSOR = "\x1b_tiro\x07";
