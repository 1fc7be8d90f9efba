// The last catalog that a provider served, under `cache/` in Tiro's home. Sandboxed commands cannot reach it.
import { createHash } from "node:crypto";
import { join } from "node:path";
import * as v from "valibot";
import { writePrivateFile } from "../../base/private-files.ts";
import { MAX_SETTINGS_MIB, readLimited } from "../../base/read-limited.ts";
import type { ProcessEnv, ProviderConfig } from "../../config/config.ts";
import { findHomes } from "../../config/homes.ts";

const FRESH_FOR_MS = 5 * 60_000;
const Stored = v.object({ version: v.literal(1), fetchedAt: v.number(), catalog: v.unknown() });

export class CatalogCache {
  readonly #path: string;

  /** Another key may be shown other models, so each has a file of its own. */
  constructor({ catalogUrl, auth, headers, queryParams }: ProviderConfig, env: ProcessEnv) {
    const account = auth.type === "command" ? [auth.command, auth.args] : auth;
    const name = createHash("sha256").update(JSON.stringify([catalogUrl, account, headers, queryParams]));
    this.#path = join(findHomes(env).tiro, "cache", "catalogs", `${name.digest("hex").slice(0, 32)}.json`);
  }

  /** A file that is damaged counts as none. */
  read(): { readonly catalog: unknown; readonly isFresh: boolean } | undefined {
    try {
      const { catalog, fetchedAt } = v.parse(
        Stored,
        JSON.parse(readLimited(this.#path, MAX_SETTINGS_MIB).toString()),
      );
      return { catalog, isFresh: Math.abs(Date.now() - fetchedAt) < FRESH_FOR_MS };
    } catch {
      return undefined;
    }
  }

  save(catalog: unknown): void {
    try {
      writePrivateFile(this.#path, JSON.stringify({ version: 1, fetchedAt: Date.now(), catalog }));
    } catch {
      // With a home that cannot be written, the catalog is fetched each time.
    }
  }
}
