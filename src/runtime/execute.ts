// One run of a program, in a process group of its own and within a time limit.
import { type ChildProcess, spawn } from "node:child_process";
import type { Variables } from "./environment.ts";
import type { ProcessIdentity } from "./host.ts";
import type { OutputPipes } from "./output-pipes.ts";
import { endGroup, identify, isRunning } from "./processes.ts";
import { Transcript } from "./transcript.ts";

const LIMIT_BYTES = { stderr: 16 * 1024, stdout: 1024 * 1024 };
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Becomes the program once a line arrives. If the daemon dies first, the line never comes. */
const GATE = 'read -r _ && exec "$0" "$@" </dev/null';

export interface Command {
  readonly file: string;
  readonly args: readonly string[];
  readonly env: Variables;
  readonly timeoutMs: number;
  /** The stream to keep. The other is discarded. */
  readonly capture: "stdout" | "stderr";
  /** Text to read, or a gate that holds the program back until `onLaunch` has returned. */
  readonly stdin?: { readonly text: string } | "gate";
  readonly onLaunch?: (process: ProcessIdentity) => void;
}

export type Exit =
  | { readonly kind: "exited"; readonly code: number }
  | { readonly kind: "signalled"; readonly signal: string }
  | { readonly kind: "timeout" }
  | { readonly kind: "spawn-failed"; readonly code: string }
  /** Ended again at once, because `onLaunch` failed. */
  | { readonly kind: "withdrawn"; readonly error: unknown };

export interface Execution {
  readonly exit: Exit;
  readonly output: Transcript;
}

/** Resolves when the program is gone, whoever still holds its output. */
export async function execute(command: Command, pipes: OutputPipes): Promise<Execution> {
  const output = new Transcript(LIMIT_BYTES[command.capture]);
  const pipe = pipes.open((data) => {
    output.add(data);
  });
  try {
    return { exit: await supervise(launch(command, pipe?.agentFd ?? "ignore"), command), output };
  } catch (error) {
    return { exit: spawnFailure(error), output };
  } finally {
    pipe?.close();
  }
}

function launch(command: Command, output: number | "ignore"): ChildProcess {
  const { env, stdin, capture } = command;
  const [file, ...args] = stdin === "gate" ? behindGate(command) : [command.file, ...command.args];
  return spawn(file, args, {
    cwd: "/",
    env,
    detached: true,
    stdio: [
      stdin === undefined ? "ignore" : "pipe",
      capture === "stdout" ? output : "ignore",
      capture === "stderr" ? output : "ignore",
    ],
  });
}

function behindGate({ file, args, env }: Command): [string, ...string[]] {
  // dash drops variables such as OCF_RESKEY_max-size, which bash passes on.
  const needsBash = env.SHELL === "/bin/bash" && Object.keys(env).some((name) => /\W/.test(name));
  return needsBash ? ["/bin/bash", "--norc", "-c", GATE, file, ...args] : ["/bin/sh", "-c", GATE, file, ...args];
}

async function supervise(child: ChildProcess, { stdin, timeoutMs, onLaunch }: Command): Promise<Exit> {
  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (error) => {
      resolve(spawnFailure(error));
    });
    child.on("exit", (code, signal) => {
      resolve(code === null ? { kind: "signalled", signal: String(signal) } : { kind: "exited", code });
    });
  });
  if (child.pid === undefined) return exited;
  child.stdin?.on("error", () => undefined); // A program need not read its input.

  let identity: ProcessIdentity | undefined;
  try {
    identity = identify(child.pid);
    if (identity !== undefined) onLaunch?.(identity);
  } catch (error) {
    await endGroup(child.pid);
    await exited;
    return { kind: "withdrawn", error };
  }
  if (stdin !== undefined) child.stdin?.end(stdin === "gate" ? "\n" : stdin.text);

  if (await settlesWithin(timeoutMs, exited)) return exited;
  // After a pause of the daemon, the timer is heard before an exit that came in time.
  if (identity === undefined || !isRunning(identity)) return exited;
  await endGroup(child.pid);
  await exited;
  return { kind: "timeout" };
}

function settlesWithin(limitMs: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.min(limitMs, LONGEST_TIMER_MS), false);
    void promise.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/** Only the code is kept, since Node's message may quote a parameter's value. */
function spawnFailure(error: unknown): Exit {
  return { kind: "spawn-failed", code: (error as NodeJS.ErrnoException).code ?? "unknown error" };
}
