import { resolve } from "node:path";
import type { Arguments } from "./arguments.ts";

/** The files of `-i`, as absolute paths. A comma parts two only after an image's ending, since a name may hold one. */
export function imagePaths(args: Arguments): string[] {
  const names = args.values("image").flatMap((list) => list.split(/(?<=\.(?:png|jpe?g|gif|webp)),/i));
  return names.map((name) => resolve(name));
}
