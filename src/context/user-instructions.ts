// The user's own AGENTS.md.
import { join } from "node:path";
import { describeError } from "../base/errors.ts";
import { decodeUserText } from "../base/text.ts";
import type { Homes } from "../config/config.ts";
import type { Files } from "../environment/environment.ts";
import type { Reporter } from "../protocol/reporter.ts";

export const AGENTS_FILE_NAMES = ["AGENTS.override.md", "AGENTS.md"];

export interface Document {
  readonly path: string;
  readonly text: string;
}

/** One for each thread, so that a failed read does not withdraw the rules that the thread has been keeping. */
export class UserInstructions {
  #lastGood: Document | undefined;

  /** The first file that has any text. */
  async read(homes: Homes, files: Files, report: Pick<Reporter, "warn">): Promise<Document | undefined> {
    const paths = [homes.tiro, homes.codex].flatMap((home) =>
      AGENTS_FILE_NAMES.map((name) => join(home, name)),
    );
    for (const path of paths) {
      const text = await this.#textOf(path, files, report);
      if (!text) continue;
      this.#lastGood = { path, text };
      return this.#lastGood;
    }
    this.#lastGood = undefined;
    return undefined;
  }

  async #textOf(path: string, files: Files, report: Pick<Reporter, "warn">): Promise<string | undefined> {
    try {
      const content = await files.read(path, undefined);
      return content && decodeUserText(content.bytes).trim();
    } catch (error) {
      const kept = this.#lastGood?.path === path ? this.#lastGood.text : undefined;
      const fate = kept ? "The text that was last read still holds." : "Its instructions are left out.";
      report.warn(`${describeError(error)}. ${fate}`);
      return kept;
    }
  }
}
