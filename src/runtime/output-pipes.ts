// Agents write to named pipes rather than to the sockets that Node gives its children, for three reasons:
// - `> /dev/stderr` works on a pipe and fails on a socket.
// - An agent's end is open for reading too, so the daemon's death sends it no SIGPIPE half-way through a start.
// - A pipe can be emptied the moment the agent exits, without waiting for whoever else holds it.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, constants, openSync, readdirSync, readSync, rmSync } from "node:fs";
import { join } from "node:path";
import { makePrivateDir } from "../system/private-files.ts";
import type { Variables } from "./environment.ts";

const PIPES_PER_BATCH = 8;
const QUIET_POLL_MS = 50;
/** One pipeful is read per poll, which holds a flood to about 20 MB/s. */
const BUSY_POLL_MS = 3;
/** Enough to empty the largest pipe that a process can ask for without privilege. */
const FINAL_READS = 17;

const chunk = Buffer.allocUnsafe(64 * 1024);

export interface OutputPipe {
  /** The descriptor to give to the agent. */
  readonly agentFd: number;
  /** Delivers what is left, and lets go of the pipe. Call it once, when the agent has exited. */
  readonly close: () => void;
}

/** A pool of named pipes in one directory. Making a pipe takes a child process, so they are used again. */
export class OutputPipes {
  readonly #dir: string;
  readonly #env: Variables;
  readonly #idle: string[] = [];

  /** Pipes that an earlier daemon left in `dir` are drained for as long as anything writes to them. */
  constructor(dir: string, env: Variables) {
    this.#dir = dir;
    this.#env = env;
    makePrivateDir(dir);
    for (const name of readdirSync(dir)) this.#release(join(dir, name), openToRead(join(dir, name)), () => undefined);
  }

  /**
   * The buffer that `onData` gets is valid only during the call.
   * Undefined if no pipe can be had, as on a full disk: better to run an agent unheard than to fail its stop.
   */
  open(onData: (data: Buffer) => void): OutputPipe | undefined {
    const ends = this.#take();
    if (ends === undefined) return undefined;
    const { path, readFd, agentFd } = ends;
    const poll = (): void => {
      const wasBusy = readOnce(readFd, onData) === "data";
      timer = setTimeout(poll, wasBusy ? BUSY_POLL_MS : QUIET_POLL_MS).unref();
    };
    let timer = setTimeout(poll, QUIET_POLL_MS).unref();
    const close = (): void => {
      clearTimeout(timer);
      closeSync(agentFd);
      this.#release(path, readFd, onData);
    };
    return { agentFd, close };
  }

  #take(): { path: string; readFd: number; agentFd: number } | undefined {
    let readFd: number | undefined;
    try {
      const path = this.#idle.pop() ?? this.#makeBatch();
      readFd = openToRead(path);
      return { path, readFd, agentFd: openSync(path, constants.O_RDWR) };
    } catch {
      if (readFd !== undefined) closeSync(readFd);
      return undefined;
    }
  }

  #makeBatch(): string {
    const fresh = (): string => join(this.#dir, randomUUID());
    const wanted = fresh();
    const spare = Array.from({ length: PIPES_PER_BATCH - 1 }, fresh);
    execFileSync("mkfifo", ["-m", "600", wanted, ...spare], { env: this.#env, stdio: "ignore" });
    this.#idle.push(...spare);
    return wanted;
  }

  #release(path: string, readFd: number, onData: (data: Buffer) => void): void {
    try {
      let state = readOnce(readFd, onData);
      for (let reads = 1; state === "data" && reads < FINAL_READS; reads++) state = readOnce(readFd, onData);
      if (state === "closed") this.#idle.push(path);
      else this.#discardRest(path, readFd);
    } catch {
      // No memory for a `cat`, or a read-only disk. The pipe keeps its name, and the agent's result stands.
    } finally {
      closeSync(readFd);
    }
  }

  /** A service has inherited the pipe. `cat` keeps it from blocking, outlives the daemon, and ends when it does. */
  #discardRest(path: string, readFd: number): void {
    const cat = spawn("cat", { cwd: "/", env: this.#env, detached: true, stdio: [readFd, "ignore", "ignore"] });
    cat.on("error", () => undefined).unref();
    // Without a reader the pipe keeps its name, so that the next daemon tries again.
    if (cat.pid !== undefined) rmSync(path, { force: true });
  }
}

function openToRead(path: string): number {
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
}

function readOnce(fd: number, onData: (data: Buffer) => void): "data" | "empty" | "closed" {
  let length: number;
  try {
    length = readSync(fd, chunk);
  } catch {
    return "empty"; // EAGAIN: the pipe has a writer and no data.
  }
  if (length === 0) return "closed";
  onData(chunk.subarray(0, length));
  return "data";
}
