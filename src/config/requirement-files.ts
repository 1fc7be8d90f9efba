import { basename } from "node:path";
import type { Config, Layer } from "./config.ts";
import { readLayer } from "./layer.ts";

/** Those of a config's requirements files that have `key`, for a feature that enforces it. All of them hold. */
export function requirementsOn(key: string, { sourceFiles, options }: Config): Layer[] {
  return sourceFiles
    .filter((file) => basename(file) === "requirements.toml")
    .flatMap((file) => readLayer("required", file, options.env) ?? [])
    .filter(({ table }) => key in table);
}
