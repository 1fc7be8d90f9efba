import type { Config } from "../config/config.ts";
import { readSettings, table, wholeNumber } from "../config/schema.ts";
import type { OutputLimits } from "./expiry.ts";

const FIRST_DELAY_MS = 1000;
const INTERVAL_MS = 600_000;

const StorageSchema = table(() => ({
  storage: table(() => ({ output_max_age_days: wholeNumber(0), output_max_mib: wholeNumber(0) })),
}));

export function readOutputLimits(config: Config): OutputLimits {
  const { storage } = readSettings(StorageSchema, config.layers);
  return { maxAgeDays: storage?.output_max_age_days ?? 7, maxMib: storage?.output_max_mib ?? 1024 };
}

/** Cleans up from time to time, once launch is over, and keeps no process alive. Returns what stops it. */
export function startUpkeep(home: string, limits: OutputLimits): () => void {
  let running: AbortController | undefined;
  let timer = setTimeout(run, FIRST_DELAY_MS).unref();

  async function run(): Promise<void> {
    running = new AbortController();
    timer = setTimeout(run, INTERVAL_MS).unref();
    try {
      await (await import("./expiry.ts")).expire(home, limits, running.signal);
    } catch {
      // The thread matters more, and the next round tries again.
    }
  }

  return () => {
    clearTimeout(timer);
    running?.abort();
  };
}
