// Finds and reads the parts that a plugin's manifest names. One that is broken is left out, and the others stay.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Warn } from "../../config/layer.ts";
import { isTable, type Table } from "../../config/toml.ts";
import { readJson, within } from "./files.ts";
import type { Manifest, PartName } from "./manifest.ts";

const AnyObject = v.custom<Table>(isTable, "an object");

export class PluginParts {
  readonly #id: string;
  readonly #root: string;
  readonly #manifest: Manifest;
  readonly #warn: Warn;

  constructor(id: string, root: string, manifest: Manifest, warn: Warn) {
    this.#id = id;
    this.#root = root;
    this.#manifest = manifest;
    this.#warn = warn;
  }

  /** The one result of `read`, or else none and a warning. */
  attempt<Result>(what: string, read: () => Result): Result[] {
    try {
      return [read()];
    } catch (error) {
      this.#warn(`The plugin ${this.#id} goes without ${what}. ${describeError(error)}`);
      return [];
    }
  }

  paths(name: PartName): string[] {
    return this.#located(name).filter((part) => typeof part === "string");
  }

  /** A file may or may not wrap its table in the part's name. */
  tables(name: PartName): { file: string; table: Table }[] {
    return this.#located(name).flatMap((part, index) =>
      this.attempt(`some of its ${name}`, () => {
        const content = typeof part === "string" ? readJson(part, AnyObject) : part;
        const file = typeof part === "string" ? relative(this.#root, part) : `plugin.json#${name}[${index}]`;
        return { file, table: isTable(content[name]) ? content[name] : content };
      }),
    );
  }

  entries(name: PartName): [string, unknown][] {
    return this.tables(name).flatMap(({ table }) => Object.entries(table));
  }

  /** Each as a real path, or else as its content. */
  #located(name: PartName): (string | Table)[] {
    const locate = (part: string | Table) => (typeof part === "string" ? this.#existing(part) : part);
    const parts = this.#manifest.parts(name);
    return [...new Set(parts.flatMap((part) => this.attempt(`some of its ${name}`, () => locate(part))))];
  }

  #existing(path: string): string {
    const real = within(this.#root, path.replace(/^\$\{(CLAUDE_)?PLUGIN_ROOT\}/, "."));
    if (existsSync(real)) return real;
    throw new TiroError(`Its manifest names ${real}, which does not exist.`);
  }
}
