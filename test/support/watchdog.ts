// A stand-in for a watchdog: a FIFO that this process serves. It is no part of any node's machine, so it goes on counting
// while the node is frozen.
import { execFileSync } from "node:child_process";
import { constants, openSync } from "node:fs";
import { Socket } from "node:net";

export class StandInWatchdog {
  readonly path: string;
  /** Every byte that has been written to it. */
  written = "";
  expiries = 0;
  readonly #pipe: Socket;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, timeoutMs = 600_000, reset: () => unknown = () => undefined) {
    this.path = path;
    execFileSync("mkfifo", [path]);
    // Holding both ends, it sees no end of file when a writer dies.
    this.#pipe = new Socket({ fd: openSync(path, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
    const expire = () => {
      this.#stop();
      this.expiries += 1;
      reset();
    };
    this.#pipe.on("data", (data) => {
      this.written += data.toString();
      this.#stop();
      if (this.written.endsWith("V")) return;
      // After a pause of this process, a feed that came in time is read before the timer has its way.
      const timer = setTimeout(() => setImmediate(() => this.#timer === timer && expire()), timeoutMs);
      this.#timer = timer;
    });
  }

  get isCounting(): boolean {
    return this.#timer !== undefined;
  }

  close(): void {
    this.#stop();
    this.#pipe.destroy();
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
