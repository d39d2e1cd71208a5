// The joining machine's end of a visit to a door.
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { connect, type TLSSocket } from "node:tls";
import { SystoleError } from "../client/errors.ts";
import { messagesFrom, send } from "../daemon/door-protocol.ts";
import type { Application, Greeting, Reply, Welcome } from "../daemon/door-protocol.ts";
import { pinOf, type Token } from "../daemon/token.ts";
import { NewerFormatError } from "../store/format.ts";
import { formatEndpoint } from "../store/sentinel-set.ts";
import { hasCode, messageOf } from "../system/errors.ts";
import type { Patience } from "./patience.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A welcome holds the whole configuration. */
const MAX_REPLY_BYTES = 256 * 1024 * 1024;

/** Connects, and makes sure that the other end is of the token's cluster. It sends nothing. */
export async function reachDoor(token: Token, timeoutMs = CONNECT_TIMEOUT_MS): Promise<TLSSocket> {
  const where = formatEndpoint(token.door);
  // The authority is not known yet, only its pin, so the chain is checked by hand.
  const socket = connect({ ...token.door, rejectUnauthorized: false, minVersion: "TLSv1.3" });
  socket.on("error", () => undefined);
  try {
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(Math.ceil(timeoutMs)) });
  } catch (error) {
    socket.destroy();
    throw notReached(token, error);
  }
  if (isCertifiedBy(socket, token.pin)) return socket;
  socket.destroy();
  throw new SystoleError(
    "failed",
    `What answers at ${where} is not the cluster that issued this token, and was told nothing. Get a new token.`,
  );
}

/** The handshake has proved that the other end holds the key of the first certificate. */
function isCertifiedBy(socket: TLSSocket, pin: string): boolean {
  const shown: { raw?: Buffer; issuerCertificate?: { raw: Buffer } } = socket.getPeerCertificate(true);
  const { raw, issuerCertificate: issuer } = shown;
  if (raw === undefined || issuer === undefined || pinOf(issuer.raw) !== pin) return false;
  return new X509Certificate(raw).verify(new X509Certificate(issuer.raw).publicKey);
}

function notReached({ door, expiresAt }: Token, error: unknown): SystoleError {
  if (expiresAt <= Date.now()) {
    const when = `${new Date(expiresAt).toISOString()}, and this machine's clock says ${new Date().toISOString()}`;
    return new SystoleError("failed", `The token expired at ${when}. Get another with "systole cluster token".`);
  }
  const cause = hasCode(error, "ABORT_ERR") ? "no answer" : messageOf(error);
  const guess = hasCode(error, "ECONNREFUSED")
    ? "The token was revoked, or the daemon that issued it is not running."
    : "Check the network, and that firewalls let that port through.";
  return new SystoleError(
    "unreachable",
    `The cluster cannot be reached at ${formatEndpoint(door)} (${cause}). ${guess}`,
  );
}

export class Visit {
  readonly #socket: TLSSocket;
  readonly #replies: AsyncGenerator;
  readonly #patience: Patience;
  readonly #timer: NodeJS.Timeout;
  #waitingFor = "the member to answer";

  private constructor(socket: TLSSocket, patience: Patience) {
    this.#socket = socket;
    this.#replies = messagesFrom(socket, MAX_REPLY_BYTES);
    this.#patience = patience;
    this.#timer = setTimeout(() => socket.destroy(), Math.min(patience.deadline.remainingMs + 1, LONGEST_TIMER_MS));
  }

  static async begin(token: Token, patience: Patience): Promise<Visit> {
    return new Visit(await reachDoor(token, Math.min(CONNECT_TIMEOUT_MS, patience.deadline.remainingMs)), patience);
  }

  /** The address by which this machine reaches the cluster. */
  get localAddress(): string {
    return this.#socket.localAddress ?? "";
  }

  async knock({ secret }: Token): Promise<Greeting> {
    send(this.#socket, { secret, now: Date.now() });
    return this.#await("greeting");
  }

  async apply(application: Application): Promise<Welcome> {
    send(this.#socket, application);
    return this.#await("welcome");
  }

  /** The door hangs up once it has the receipt. */
  async confirm(): Promise<void> {
    send(this.#socket, { settled: true });
    const last = await this.#next();
    if (last?.type === "refused") throw new SystoleError(last.kind, last.reason);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#socket.destroy();
  }

  async #await<Type extends Reply["type"]>(type: Type): Promise<Reply & { type: Type }> {
    for (let reply = await this.#next(); reply !== undefined; reply = await this.#next()) {
      if (reply.type === type) return reply as Reply & { type: Type };
      if (reply.type === "refused") throw new SystoleError(reply.kind, reply.reason);
      if (reply.type === "waiting") this.#patience.onProgress(`waiting for ${(this.#waitingFor = reply.waitingFor)}`);
    }
    const { passed, timedOut } = this.#patience.deadline;
    if (passed) throw new SystoleError("timeout", `${timedOut} waiting for ${this.#waitingFor}.`);
    throw new SystoleError("failed", `The connection broke while waiting for ${this.#waitingFor}. Join again.`);
  }

  async #next(): Promise<Reply | undefined> {
    try {
      return (await this.#replies.next()).value as Reply | undefined;
    } catch (error) {
      if (error instanceof NewerFormatError) throw error;
      return undefined;
    }
  }
}
