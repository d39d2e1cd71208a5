// Where new machines are let in. It listens only while a token is valid, and says nothing to one who shows none.
import { once } from "node:events";
import type { Socket } from "node:net";
import { createServer, type Server, type TLSSocket } from "node:tls";
import * as z from "zod";
import { NodeName } from "../cib/configuration.ts";
import { DAY_MS } from "../cib/values.ts";
import { readCertificateChain, renewIfDue } from "../servers/credentials.ts";
import { NewerFormatError } from "../store/format.ts";
import { formatEndpoint, type Endpoint } from "../store/sentinel-set.ts";
import { messageOf } from "../system/errors.ts";
import { isHost, isLoopback } from "../system/hosts.ts";
import { Admission, Refusal, type Lodge } from "./door-admission.ts";
import { messagesFrom, send } from "./door-protocol.ts";
import { readIdentity } from "./founding.ts";
import { dropExpiredTokens, isValidSecret } from "./token-files.ts";

const POLL_MS = 500;
const MAX_CONNECTIONS = 32;
/** Counts only those that have shown no secret yet, so that one stranger cannot take every place. */
const MAX_STRANGERS_PER_HOST = 8;
const MAX_VISIT_BYTES = 4096;
/** From the first packet to the secret. */
const KNOCK_TIMEOUT_MS = 5000;
const VISIT_TIMEOUT_MS = 30 * 60_000;
const KEEP_ALIVE_MS = 5000;
/** Certificates bear more, but a clock that is this wrong is a mistake, and its logs and rules would mislead. */
const MAX_SKEW_MS = DAY_MS;

const Host = z.string().refine(isHost);
const Port = z.int().min(1).max(65_535);
const Knock = z.object({ secret: z.string(), now: z.int().min(0).max(8.64e15) });
const Application = z.object({
  name: NodeName,
  host: Host,
  site: z.object({ host: Host, storePort: Port, sentinelPort: Port }).optional(),
  witness: z.boolean(),
  replace: z.boolean(),
});
const Receipt = z.object({ settled: z.literal(true) });

export class Door {
  readonly #lodge: Lodge;
  readonly #timer: NodeJS.Timeout;
  readonly #sockets = new Set<Socket>();
  /** Those that have shown no secret yet, by host and port, each with the timer that will end it. */
  readonly #strangers = new Map<string, { readonly host: string; readonly timer: NodeJS.Timeout }>();
  #server: Server | undefined;
  #adjusting: Promise<void> | undefined;
  /** Members change one at a time, so joining machines queue. */
  #queue: Promise<unknown> = Promise.resolve();
  #lastTrouble = "";

  constructor(lodge: Lodge) {
    this.#lodge = lodge;
    this.#timer = setInterval(this.#poll, POLL_MS);
    this.#poll();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#adjusting;
    this.#server?.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  readonly #poll = (): void => {
    this.#adjusting ??= this.#adjust()
      .catch((error: unknown) => {
        const trouble = `No machine can join through this node: ${messageOf(error)}`;
        if (trouble !== this.#lastTrouble) this.#lodge.log.error(trouble);
        this.#lastTrouble = trouble;
      })
      .finally(() => (this.#adjusting = undefined));
  };

  async #adjust(): Promise<void> {
    const { dir, log } = this.#lodge;
    const isWanted = dropExpiredTokens(dir, Date.now()) > 0;
    if (isWanted === (this.#server !== undefined)) return;
    if (!isWanted) {
      this.#server?.close();
      this.#server = undefined;
      log.info("No token is valid any more, so the door is closed");
      return;
    }
    const { name = "", door, ownsStore } = readIdentity(dir) ?? {};
    if (door === undefined) return;
    // With the cluster's own store, its keeper renews the certificate, since it must tell the servers.
    if (!ownsStore) await renewIfDue(dir, { name, host: door.host }, Date.now());
    this.#server = await this.#listen(door);
    this.#lastTrouble = "";
    log.info(`A token is valid, so the door is open at ${formatEndpoint(door)}`);
  }

  async #listen(door: Endpoint): Promise<Server> {
    const server = createServer({ ...readCertificateChain(this.#lodge.dir), minVersion: "TLSv1.3" });
    server.maxConnections = MAX_CONNECTIONS;
    server.on("connection", (socket: Socket) => this.#notice(socket));
    server.on("secureConnection", (socket) => void this.#receive(socket, door));
    await once(server.listen(door), "listening");
    return server.on("error", (error) => this.#lodge.log.warn(`The door: ${messageOf(error)}`));
  }

  #notice(socket: Socket): void {
    const [host = "", peer] = [socket.remoteAddress, peerOf(socket)];
    if ([...this.#strangers.values()].filter((other) => other.host === host).length >= MAX_STRANGERS_PER_HOST) {
      socket.destroy();
      return;
    }
    this.#sockets.add(socket);
    this.#strangers.set(peer, { host, timer: setTimeout(() => socket.destroy(), KNOCK_TIMEOUT_MS) });
    socket.once("close", () => {
      this.#sockets.delete(socket);
      this.#forgetStranger(peer);
    });
  }

  #forgetStranger(peer: string): void {
    clearTimeout(this.#strangers.get(peer)?.timer);
    this.#strangers.delete(peer);
  }

  async #receive(socket: TLSSocket, door: Endpoint): Promise<void> {
    const { dir, log } = this.#lodge;
    const peer = peerOf(socket);
    const timer = setTimeout(() => socket.destroy(), VISIT_TIMEOUT_MS);
    socket.on("error", () => undefined).once("close", () => clearTimeout(timer));
    const messages = messagesFrom(socket, MAX_VISIT_BYTES);
    let hasToken = false;
    try {
      const { secret, now } = Knock.parse((await messages.next()).value);
      const checkToken = (): void => {
        if (isValidSecret(dir, secret, Date.now())) return;
        throw new Refusal("failed", 'The token has expired or was revoked. Get another with "systole cluster token".');
      };
      checkToken();
      hasToken = true;
      this.#forgetStranger(peer);
      checkClock(now);
      await this.#admit(socket.setKeepAlive(true, KEEP_ALIVE_MS), messages, door, checkToken);
    } catch (error) {
      // A stranger must not be able to fill the log.
      log.log(hasToken ? "warn" : "debug", `${peer} was not let in: ${messageOf(error)}`);
      if (error instanceof Refusal) send(socket, { type: "refused", kind: error.kind, reason: error.message });
      else if (hasToken || error instanceof NewerFormatError) {
        send(socket, { type: "refused", kind: "failed", reason: `The member says: ${messageOf(error)}` });
      }
    } finally {
      socket.destroySoon();
    }
  }

  async #admit(socket: TLSSocket, messages: AsyncGenerator, door: Endpoint, checkToken: () => void): Promise<void> {
    const admission = new Admission(this.#lodge, {
      isElsewhere: !isLoopback(socket.remoteAddress ?? "") && socket.remoteAddress !== socket.localAddress,
      hasLeft: () => !socket.writable,
      tell: (waitingFor) => send(socket, { type: "waiting", waitingFor }),
    });
    send(socket, admission.greet());
    const application = Application.parse((await messages.next()).value);
    // Read from now on, or a machine that hangs up would go unnoticed.
    const settled = messages.next().then(
      ({ value }) => Receipt.safeParse(value).success,
      () => false,
    );
    const turn = this.#queue.then(async () => {
      try {
        checkToken();
        const welcome = await admission.enrol(application, door);
        checkToken();
        send(socket, welcome);
        if (!(await settled)) throw new Refusal("failed", `${application.name} gave up before it had settled in.`);
        this.#lodge.log.info(`${application.name} at ${application.host} was let in, and has the cluster's secrets`);
      } catch (error) {
        await admission.withdraw();
        throw error;
      }
    });
    this.#queue = turn.catch(() => undefined);
    await turn;
  }
}

function peerOf({ remoteAddress = "", remotePort = 0 }: Socket): string {
  return formatEndpoint({ host: remoteAddress, port: remotePort });
}

function checkClock(theirs: number): void {
  if (Math.abs(theirs - Date.now()) <= MAX_SKEW_MS) return;
  const times = `this machine's says ${new Date(theirs).toISOString()}, the member's ${new Date().toISOString()}`;
  throw new Refusal("failed", `The clocks are more than a day apart: ${times}. Set the wrong one, and join again.`);
}
