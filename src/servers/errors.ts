/** A server cannot be set up, started or stopped. The message is for the operator, and holds no password. */
export class ServerError extends Error {
  override readonly name = "ServerError";
}
