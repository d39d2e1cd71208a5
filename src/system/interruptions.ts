const INTERRUPTIONS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Turns the first signal into an abort, so that `work` can undo what it began. A second one ends the process. */
export async function catchingInterruptions<T>(
  work: (signal: AbortSignal) => Promise<T>,
  names = INTERRUPTIONS,
): Promise<T> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  for (const name of names) process.once(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of names) process.off(name, interrupt);
  }
}
