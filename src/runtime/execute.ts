// One run of a program, within a time limit.
import { gateWith, type Program, wordFor } from "./gate.ts";
import type { ProcessIdentity } from "./host.ts";
import { type Ending, type Launch, launch, type Stream } from "./launch.ts";
import type { OutputPipes } from "./output-pipes.ts";
import { endGroup, identify, isRunning } from "./processes.ts";
import type { Transcript } from "./transcript.ts";

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Command extends Program {
  readonly timeoutMs: number;
  /** The stream to keep. The other is discarded. */
  readonly capture: Stream;
  /** Text to read, or a gate that holds the program back until `onLaunch` has returned. */
  readonly stdin?: { readonly text: string } | "gate";
  readonly onLaunch?: (process: ProcessIdentity) => void;
}

export type Exit =
  | Ending
  | { readonly kind: "timeout" }
  /** Ended again at once, because `onLaunch` failed. */
  | { readonly kind: "withdrawn"; readonly error: unknown };

export interface Execution {
  readonly exit: Exit;
  readonly output: Transcript;
}

/** Resolves when the program is gone, whoever still holds its output. `gate` is one that has been launched already. */
export async function execute(command: Command, pipes: OutputPipes, gate?: Launch): Promise<Execution> {
  const { stdin, env, capture } = command;
  const program = stdin === "gate" ? gateWith(env) : command;
  const launched = gate ?? launch(program, { input: stdin !== undefined, capture }, pipes);
  return { exit: await supervise(launched, command), output: launched.output };
}

async function supervise({ child, env, ended }: Launch, command: Command): Promise<Exit> {
  const { stdin, timeoutMs, onLaunch } = command;
  if (child?.pid === undefined) return ended;

  let identity: ProcessIdentity | undefined;
  try {
    identity = identify(child.pid);
    if (identity !== undefined) onLaunch?.(identity);
  } catch (error) {
    await endGroup(child.pid);
    await ended;
    return { kind: "withdrawn", error };
  }
  if (stdin !== undefined) child.stdin?.end(stdin === "gate" ? wordFor(command, env) : stdin.text);

  if (await settlesWithin(timeoutMs, ended)) return ended;
  // After a pause of the daemon, the timer is heard before an exit that came in time.
  if (identity === undefined || !isRunning(identity)) return ended;
  await endGroup(child.pid);
  await ended;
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
