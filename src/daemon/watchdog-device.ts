import { closeSync, constants, existsSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { WatchdogTerms } from "../cluster/ledger.ts";
import type { NodeEvent } from "../node/events.ts";
import { decodeIfSound, encode } from "../store/format.ts";
import { hasCode, messageOf } from "../system/errors.ts";
import { replacePrivateFile } from "../system/private-files.ts";
import { DaemonError } from "./errors.ts";
import type { Log } from "./log.ts";
import { makeFit, SYSTEM_TOOLS, type WatchdogTools } from "./watchdog-fitness.ts";

const FEED = ".";
/** Tells the driver that the close which follows is meant. After any other close it goes on counting. */
const MAGIC = "V";

/**
 * The machine's watchdog. It is written to only when the node says so, and at once: a feed that waited in a queue could
 * outlive the quorum that allowed it. However the daemon ends, only `disarm` stops the count.
 */
export class WatchdogDevice {
  readonly #notePath: string;
  readonly #log: Log;
  readonly #tools: WatchdogTools;
  #armedWith: WatchdogTerms | undefined;
  #open: { readonly descriptor: number; readonly canStop: boolean } | undefined;
  #lastError: string | undefined;

  constructor(runDir: string, log: Log, tools = SYSTEM_TOOLS) {
    this.#notePath = join(runDir, "watchdog.json");
    this.#log = log;
    this.#tools = tools;
    this.#armedWith = readNote(this.#notePath);
  }

  /** The terms that the device may be counting on, whichever daemon has armed it since the machine booted. */
  get armedWith(): WatchdogTerms | undefined {
    return this.#armedWith;
  }

  /** Gives the event that the node is owed, unless this was one more feed that went well. */
  feed(terms: WatchdogTerms): NodeEvent | undefined {
    const wasOpen = this.#open !== undefined;
    try {
      this.#open ??= this.#arm(terms);
      writeSync(this.#open.descriptor, FEED);
    } catch (failure) {
      this.#close();
      const error = hasCode(failure, "EBUSY") ? `Another program has ${terms.device} open.` : messageOf(failure);
      if (error !== this.#lastError) this.#log.error(`The watchdog cannot be fed: ${error}`);
      this.#lastError = error;
      return { type: "watchdog", error };
    }
    if (wasOpen) return undefined;
    this.#lastError = undefined;
    this.#log.info(`The watchdog ${terms.device} is armed`);
    return { type: "watchdog" };
  }

  disarm(): void {
    const terms = this.#armedWith;
    if (!terms) return;
    try {
      this.#open ??= this.#arm(terms);
      if (!this.#open.canStop) throw new Error("its driver was loaded with nowayout");
      writeSync(this.#open.descriptor, MAGIC);
      this.#close();
      this.#armedWith = undefined;
      rmSync(this.#notePath, { force: true });
      this.#log.info(`The watchdog ${terms.device} is disarmed`);
    } catch (failure) {
      this.#log.warn(
        `The watchdog ${terms.device} cannot be disarmed, and may reset this machine: ${messageOf(failure)}`,
      );
    }
  }

  /** The note comes first, so that no daemon can die with the device counting and its successor unaware. */
  #arm(terms: WatchdogTerms): { descriptor: number; canStop: boolean } {
    const isFirst = this.#armedWith === undefined;
    const { canStop } = makeFit(terms, !isFirst, this.#tools);
    if (isFirst) replacePrivateFile(this.#notePath, encode(terms), { flush: false });
    try {
      // Node adds O_CLOEXEC, so no agent inherits the device.
      const descriptor = openSync(terms.device, constants.O_WRONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
      this.#armedWith = terms;
      return { descriptor, canStop };
    } catch (failure) {
      if (isFirst) rmSync(this.#notePath, { force: true });
      throw failure;
    }
  }

  #close(): void {
    if (this.#open) closeSync(this.#open.descriptor);
    this.#open = undefined;
  }
}

/** Other terms than those that the controller counts on could keep this node alive after it is taken to be down. */
function readNote(path: string): WatchdogTerms | undefined {
  if (!existsSync(path)) return undefined;
  const terms = decodeIfSound(readFileSync(path, "utf8"), path) as WatchdogTerms | undefined;
  if (terms) return terms;
  throw new DaemonError(`${path} is damaged, so it is not known how the watchdog was armed. Reboot this machine.`);
}
