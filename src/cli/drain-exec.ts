// Runs the operator's command for one node of a rolling maintenance.
import { spawn } from "node:child_process";
import { formatDuration } from "../cib/values.ts";
import { SystoleError } from "../client/errors.ts";
import { hasCode } from "../system/errors.ts";

const KILL_AFTER_MS = 5000;
/** A longer delay makes a timer fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Exec {
  readonly command: string;
  readonly dir: string;
  readonly timeoutMs: number;
  /** Under --json, standard output is for events alone. */
  readonly printsTo: "stdout" | "stderr";
  readonly signal: AbortSignal;
}

export async function execFor(node: string, { command, dir, timeoutMs, printsTo, signal }: Exec): Promise<void> {
  // A group of its own can be ended whole, but has no terminal on which ssh or sudo could ask for a password.
  const detached = !process.stdin.isTTY;
  const child = spawn("/bin/sh", ["-c", command], {
    env: { ...process.env, SYSTOLE_NODE: node, SYSTOLE_DIR: dir },
    stdio: [detached ? "ignore" : "inherit", process[printsTo].fd, "inherit"],
    detached,
  });
  const send = (name: NodeJS.Signals): void => {
    try {
      if (child.pid !== undefined) process.kill(detached ? -child.pid : child.pid, name);
    } catch (error) {
      if (!hasCode(error, "ESRCH") && !hasCode(error, "EPERM")) throw error;
    }
  };
  let cutShort: SystoleError | undefined;
  const timers: NodeJS.Timeout[] = [];
  const cut = (error: SystoleError): void => {
    cutShort ??= error;
    send("SIGTERM");
    timers.push(setTimeout(send, KILL_AFTER_MS, "SIGKILL"));
  };
  const interrupt = (): void => cut(new SystoleError("failed", `Interrupted the command for ${node}.`));
  const overdue = `The command for ${node} took more than ${formatDuration(timeoutMs)}. See --exec-timeout.`;
  timers.push(setTimeout(cut, Math.min(timeoutMs, LONGEST_TIMER_MS), new SystoleError("timeout", overdue)));
  signal.addEventListener("abort", interrupt);

  const failure = await new Promise<string | undefined>((resolve) => {
    child.once("error", ({ message }) => resolve(`could not be run: ${message}`));
    child.once("exit", (code, name) => {
      if (name !== null) resolve(`was ended by ${name}`);
      else resolve(code === 0 ? undefined : `exited with ${code ?? "no status"}`);
    });
  });
  signal.removeEventListener("abort", interrupt);
  for (const timer of timers) clearTimeout(timer);
  if (cutShort !== undefined) throw cutShort;
  if (failure !== undefined) throw new SystoleError("failed", `The command for ${node} ${failure}.`);
}
