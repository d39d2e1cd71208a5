/** The daemon cannot start or go on. The message is for the operator. */
export class DaemonError extends Error {
  override readonly name: string = "DaemonError";
}

/** No restart will mend it. Its exit code tells the service manager so. */
export class PermanentError extends DaemonError {
  override readonly name = "PermanentError";
}
