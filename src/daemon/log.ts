import winston from "winston";
import { abridge } from "../cib/abridge.ts";
import { conceal } from "../cib/secrets.ts";
import { describeJump, type Happening, meansOf } from "../cluster/history.ts";
import type { Planned } from "../controller/causes.ts";
import { LogFile } from "./log-file.ts";

const STEPS_LOGGED = 20;

export type Log = winston.Logger;

export interface LogOptions {
  readonly verbose: boolean;
  /** Only errors reach standard error. The file gets as much as ever. */
  readonly quiet?: boolean;
}

/** The last line of defence. Whoever logs an agent's text has redacted it, knowing the parameters. */
const concealed = winston.format((entry) => {
  for (const field of ["message", "stack"]) {
    const text = entry[field];
    if (typeof text === "string") entry[field] = conceal(text);
  }
  return entry;
});

/** JSON lines in `DIR/systole.log`, and plain ones on standard error. */
export function openLog(dir: string, node: string, { verbose, quiet }: LogOptions): Log {
  const { combine, json, printf, timestamp } = winston.format;
  // A closed terminal or a full disk ends any other command, but must not end the daemon.
  process.stderr.removeAllListeners("error").on("error", () => undefined);
  const log = winston.createLogger({
    level: verbose ? "debug" : "info",
    defaultMeta: { node },
    format: combine(timestamp(), concealed()),
    /* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment -- winston types them as interfaces */
    transports: [
      new winston.transports.Stream({ stream: new LogFile(dir), format: json({ deterministic: false }) }),
      new winston.transports.Stream({
        stream: process.stderr,
        level: quiet ? "error" : undefined,
        format: printf(plainLine),
      }),
    ],
    /* eslint-enable */
  });
  return log.on("error", () => undefined);
}

export function logHappening(log: Log, happening: Happening): void {
  const { change, ...facts } = happening;
  const isRoutine = happening.type === "operation" && happening.action === "probe";
  log.log(isTrouble(happening) ? "warn" : isRoutine ? "debug" : "info", describe(happening), {
    change,
    happening: facts,
  });
}

export function logPlan(log: Log, { change, steps }: Planned): void {
  const words = steps.map(({ action, resource, node = "" }) => `${action} ${resource ? `${resource} on ` : ""}${node}`);
  log.info(`planned: ${abridge([...new Set(words)], STEPS_LOGGED)}`, { change, steps: steps.length });
}

function isTrouble(happening: Happening): boolean {
  if ("ok" in happening) return !happening.ok;
  if (happening.type === "window") return happening.state === "hindered";
  if (happening.type === "drain") return happening.state === "failed" || happening.state === "timed-out";
  return happening.type === "clock" || (happening.type === "member" && happening.state === "condemned");
}

function describe(happening: Happening): string {
  switch (happening.type) {
    case "operation": {
      const { action, resource, ok, rc, exitReason, tookMs, why } = happening;
      const outcome = ok ? "done" : `failed (${exitReason ?? `exit code ${rc}`})`;
      return `${action} of ${resource} ${outcome} in ${tookMs} ms: ${why}`;
    }
    case "fence":
      return `${happening.action === "on" ? "power-on" : "fence"} of ${happening.target} by ${meansOf(happening)} ${happening.ok ? "done" : `failed (${happening.error ?? ""})`}`;
    case "member":
      return `${happening.member} ${happening.state === "joined" ? "has" : "is"} ${happening.state}: ${happening.why}`;
    case "drain":
      return `drain of ${happening.member}, ${happening.state}: ${happening.why}`;
    case "ticket":
      return `ticket ${happening.ticket} is ${happening.state === "standby" ? "in standby" : happening.state}`;
    case "window":
      return `window ${happening.window} is ${happening.state}: ${happening.why}`;
    case "lock": {
      const { volume, who, locks, ok, error = "" } = happening;
      return `break of ${locks.join(", ")} on ${volume} by ${who} ${ok ? "done" : `failed (${error})`}`;
    }
    case "controller":
      return `this node is the controller, in term ${happening.term}`;
    case "clock":
      return `the clock jumped ${describeJump(happening.byMs)}`;
    case "configuration":
      return `configuration ${happening.version} by ${happening.who}: ${happening.changes.slice(0, 10).join("; ")}`;
  }
}

function plainLine({ timestamp, level, message, change }: winston.Logform.TransformableInfo): string {
  return oneLine(`${String(timestamp)} ${level} ${String(message)}${typeof change === "string" ? ` [${change}]` : ""}`);
}

/** What an agent printed must not pass for a line of ours, or drive the terminal. */
function oneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}
