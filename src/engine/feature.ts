import type { Config } from "../config/config.ts";
import type { Tool } from "../tools/tool.ts";

/** What a feature adds to one thread. */
export interface Contribution {
  readonly tools?: readonly Tool[];
}

/** The seam by which features plug in. The engine imports none of them; main.ts passes them in. */
export type Feature = (config: Config) => Contribution;
