import { join } from "node:path";
import winston from "winston";
import type { Happening } from "../cluster/history.ts";

const LOG_FILE_BYTES = 10 * 1024 * 1024;
const LOG_FILES_KEPT = 5;

export type Log = winston.Logger;

export interface LogOptions {
  readonly verbose: boolean;
  /** Only errors reach standard error. The file gets as much as ever. */
  readonly quiet?: boolean;
}

/** JSON lines in `DIR/systole.log`, and plain ones on standard error. */
export function openLog(dir: string, node: string, { verbose, quiet }: LogOptions): Log {
  const { json, printf, timestamp } = winston.format;
  // A terminal that was closed must not end the daemon.
  process.stderr.on("error", () => undefined);
  const log = winston.createLogger({
    level: verbose ? "debug" : "info",
    defaultMeta: { node },
    format: timestamp(),
    /* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment -- winston types them as interfaces */
    transports: [
      new winston.transports.File({
        filename: join(dir, "systole.log"),
        options: { flags: "a", mode: 0o600 },
        maxsize: LOG_FILE_BYTES,
        maxFiles: LOG_FILES_KEPT,
        tailable: true,
        format: json({ deterministic: false }),
      }),
      new winston.transports.Stream({
        stream: process.stderr,
        level: quiet ? "error" : undefined,
        format: printf(({ timestamp, level, message }) => `${String(timestamp)} ${level} ${oneLine(String(message))}`),
      }),
    ],
    /* eslint-enable */
  });
  return log.on("error", () => undefined);
}

export function logHappening(log: Log, happening: Happening): void {
  const isTrouble = "ok" in happening ? !happening.ok : happening.type === "member" && happening.state === "condemned";
  const isRoutine = happening.type === "operation" && happening.action === "probe";
  log.log(isTrouble ? "warn" : isRoutine ? "debug" : "info", describe(happening), { happening });
}

function describe(happening: Happening): string {
  switch (happening.type) {
    case "operation": {
      const { action, resource, ok, rc, exitReason, tookMs, why } = happening;
      const outcome = ok ? "done" : `failed (${exitReason ?? `exit code ${rc}`})`;
      return `${action} of ${resource} ${outcome} in ${tookMs} ms: ${why}`;
    }
    case "fence":
      return `fence of ${happening.target} by ${happening.device} ${happening.ok ? "done" : `failed (${happening.error ?? ""})`}`;
    case "member":
      return `${happening.member} is ${happening.state}: ${happening.why}`;
    case "controller":
      return `this node is the controller, in term ${happening.term}`;
    case "configuration":
      return `configuration ${happening.version} by ${happening.who}: ${happening.changes.slice(0, 10).join("; ")}`;
  }
}

/** What an agent printed must not pass for a line of ours, or drive the terminal. */
function oneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}
