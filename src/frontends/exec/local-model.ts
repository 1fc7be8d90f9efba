import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { Engine } from "../../engine/engine.ts";
import { ProgressBar } from "../progress-bar.ts";
import { STOP_SIGNALS } from "./run-turn.ts";

/** Fetches what `--local` needs, in view of the user. */
export async function withLocalModel(
  config: Config,
  name: string | undefined,
  engine: Engine,
): Promise<Config> {
  const stop = new AbortController();
  const interrupt = (): void =>
    stop.abort(new TiroError("The download was interrupted. Run the same command to go on with it."));
  const bar = new ProgressBar(process.stderr);
  for (const signal of STOP_SIGNALS) process.once(signal, interrupt);
  try {
    return await engine.prepareLocalModel(config, name, bar, stop.signal);
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    bar.end();
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  }
}
