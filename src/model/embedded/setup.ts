import type { ProcessEnv } from "../../config/config.ts";

export interface SetupUi {
  say(text: string): void;
  progress(label: string, doneBytes: number, totalBytes: number): void;
}

/** What each step of fetching the runtime and the weights needs. */
export interface Setup {
  /** Tiro's home. */
  readonly home: string;
  readonly env: ProcessEnv;
  readonly ui: SetupUi;
  readonly signal: AbortSignal;
}
