import type { ProcessEnv } from "./config.ts";
import type { Layer, Warn } from "./layer.ts";
import type { Requirements } from "./requirements.ts";
import type { Settings } from "./settings.ts";

/** What the parts of a config are worked out from. */
export interface Sources {
  /** The merged and validated value of `layers`. */
  readonly settings: Settings;
  readonly layers: readonly Layer[];
  readonly requirements: readonly Requirements[];
  readonly cwd: string;
  readonly env: ProcessEnv;
  readonly warn: Warn;
}
