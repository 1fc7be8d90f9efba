export const MIB = 2 ** 20;

/** What one cell may use. `storedBytes` and `liveCells` are for the whole thread. */
export interface Limits {
  readonly memoryBytes: number;
  readonly stackBytes: number;
  /** Time spent computing. Waiting for a tool or a timer is free. */
  readonly cpuMs: number;
  readonly outputBytes: number;
  readonly storedBytes: number;
  /** Further calls wait for their turn. */
  readonly pendingCalls: number;
  readonly calls: number;
  readonly callInputBytes: number;
  readonly timers: number;
  readonly liveCells: number;
}

export const LIMITS: Limits = {
  memoryBytes: 256 * MIB,
  stackBytes: MIB,
  cpuMs: 60_000,
  outputBytes: 32 * MIB,
  storedBytes: 16 * MIB,
  pendingCalls: 16,
  calls: 10_000,
  callInputBytes: 8 * MIB,
  timers: 10_000,
  liveCells: 8,
};
