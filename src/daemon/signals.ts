// What the daemon's signals ask of it.
import { SIGNALS } from "./presence.ts";

export interface Signals {
  /** Move the resources away, then exit. */
  readonly shutDown: Promise<void>;
  /** Exit, and leave them running. */
  readonly exitAtOnce: Promise<void>;
}

/** The handlers stay for good, so that no signal falls through to the default and ends the process half-way. */
export function listenToSignals(): Signals {
  let terminations = 0;
  // A terminal that closes is no reason to stop services.
  process.on("SIGHUP", () => undefined);
  const exitAtOnce = new Promise<void>((resolve) => {
    process.on(SIGNALS.exitAtOnce, () => resolve());
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => ++terminations > 1 && resolve());
  });
  const shutDown = new Promise<void>((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT", SIGNALS.shutDown]) process.on(signal, () => resolve());
  });
  return { shutDown, exitAtOnce };
}
