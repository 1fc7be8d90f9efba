import { dirname } from "node:path";
import { isInside, realPath } from "../../base/paths.ts";
import { accessTo, type Confinement } from "../../sandbox/confinement.ts";
import { expandGlobs } from "../../sandbox/globs.ts";

/** What a checkpoint must neither copy nor show. */
export class Hiding {
  readonly #confinement: Confinement | undefined;
  readonly #denied: ReadonlySet<string>;
  readonly #parents: ReadonlySet<string>;
  readonly #store: string;

  constructor(confinement: Confinement | undefined, tiroHome: string) {
    this.#confinement = confinement && expandGlobs(confinement);
    const home = realPath(tiroHome);
    this.#store = realPath(`${home}/checkpoints`);
    const denied = this.#confinement?.rules.filter(({ access }) => access === "deny") ?? [];
    this.#denied = new Set([home, ...denied.map(({ path }) => path)]);
    this.#parents = new Set([...this.#denied].map((path) => dirname(path)));
  }

  /** Whether `hidesByName` holds for anything directly in `folder`. */
  hidesByNameIn(folder: string): boolean {
    return this.#parents.has(folder);
  }

  /** Quick, for a walk that has already asked about each folder above `path`. */
  hidesByName(path: string): boolean {
    return this.#denied.has(path);
  }

  hides(path: string): boolean {
    if (isInside(path, this.#store)) return true;
    return this.#confinement !== undefined && accessTo(this.#confinement, path) === "deny";
  }
}
