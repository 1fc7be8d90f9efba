import type { Size } from "./image-header.ts";

export interface Pixels extends Size {
  readonly rgba: Uint8Array;
}

// The EXIF orientations in which the stored image is read by columns, from the right, and from the bottom.
const BY_COLUMNS = [5, 6, 7, 8];
const FROM_RIGHT = [2, 3, 7, 8];
const FROM_BOTTOM = [3, 4, 6, 7];

export function uprightSize({ width, height }: Size, orientation = 1): Size {
  return BY_COLUMNS.includes(orientation) ? { width: height, height: width } : { width, height };
}

export function turnUpright(stored: Pixels, orientation = 1): Pixels {
  if (orientation === 1) return stored;
  const byColumns = BY_COLUMNS.includes(orientation);
  const fromRight = FROM_RIGHT.includes(orientation);
  const fromBottom = FROM_BOTTOM.includes(orientation);
  const size = uprightSize(stored, orientation);
  const source = new Uint32Array(stored.rgba.slice().buffer);
  const turned = new Uint32Array(source.length);
  for (let row = 0; row < stored.height; row++) {
    const y = fromBottom ? stored.height - 1 - row : row;
    for (let column = 0; column < stored.width; column++) {
      const x = fromRight ? stored.width - 1 - column : column;
      turned[byColumns ? x * size.width + y : y * size.width + x] = source[row * stored.width + column] ?? 0;
    }
  }
  return { ...size, rgba: new Uint8Array(turned.buffer) };
}

/** JPEG has no transparency, and dark text on a clear ground would otherwise be black on black. */
export function flattenOnWhite(rgba: Uint8Array): Uint8Array {
  return rgba.map((value, index) => {
    if (index % 4 === 3) return 255;
    const opacity = (rgba[index | 3] ?? 255) / 255;
    return Math.round(value * opacity + 255 * (1 - opacity));
  });
}
