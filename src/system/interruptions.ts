const INTERRUPTIONS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Turns the first signal into an abort, so that `work` can undo what it began. A second one ends the process. */
export async function catchingInterruptions<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  for (const name of INTERRUPTIONS) process.once(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of INTERRUPTIONS) process.off(name, interrupt);
  }
}
