import { TiroError } from "../../base/errors.ts";
import type { FlagName } from "./flags.ts";

/** The command line is wrong in itself. Tiro exits with 2. */
export class UsageError extends TiroError {}

/** A command line, taken apart. */
export class Arguments {
  readonly commandPath: readonly string[];
  readonly operands: readonly string[];
  readonly #flags: ReadonlyMap<string, readonly string[]>;

  constructor(
    commandPath: readonly string[],
    flags: ReadonlyMap<string, readonly string[]>,
    operands: readonly string[],
  ) {
    this.commandPath = commandPath;
    this.#flags = flags;
    this.operands = operands;
  }

  has(name: FlagName): boolean {
    return this.#flags.has(name);
  }

  /** The last one given. */
  value(name: FlagName): string | undefined {
    return this.values(name).at(-1);
  }

  values(name: FlagName): readonly string[] {
    return this.#flags.get(name) ?? [];
  }
}
