/** The daemon cannot start or go on. The message is for the operator. */
export class DaemonError extends Error {
  override readonly name = "DaemonError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
