import { basename } from "node:path";
import type { Config, Layer } from "./config.ts";
import { readLayer } from "./layer.ts";

/** Those of a config's requirements files that have one of `keys`, for a feature that enforces them. All of them hold. */
export function requirementsOn(keys: readonly string[], { sourceFiles, options }: Config): Layer[] {
  return sourceFiles
    .filter((file) => basename(file) === "requirements.toml")
    .flatMap((file) => readLayer("required", file, options.env) ?? [])
    .filter(({ table }) => keys.some((key) => key in table));
}
