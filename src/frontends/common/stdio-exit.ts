// A process ends only once its output has been read, and a server's client may never read again.
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const LAST_READ_MS = 2000;

/** Waits for a server on the standard streams. After a failure or a stop signal, it waits only briefly for the reader. */
export async function servingOnStdio(serving: Promise<void>): Promise<void> {
  const signalled = new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });
  try {
    await serving;
    void signalled.then(exitIfUnread);
  } catch (error) {
    exitIfUnread();
    throw error;
  }
}

function exitIfUnread(): void {
  const check = (): void => {
    if (process.stdout.writableLength > 0) process.exit(1);
  };
  setTimeout(check, LAST_READ_MS).unref();
}
