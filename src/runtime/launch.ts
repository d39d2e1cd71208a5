// A process in a group of its own, with one of its streams kept.
import { type ChildProcess, spawn } from "node:child_process";
import type { Variables } from "./environment.ts";
import type { Program } from "./gate.ts";
import type { OutputPipes } from "./output-pipes.ts";
import { Transcript } from "./transcript.ts";

const LIMIT_BYTES = { stderr: 16 * 1024, stdout: 1024 * 1024 };

export type Stream = keyof typeof LIMIT_BYTES;

export type Ending =
  | { readonly kind: "exited"; readonly code: number }
  | { readonly kind: "signalled"; readonly signal: string }
  | { readonly kind: "spawn-failed"; readonly code: string };

export interface Launch {
  /** Undefined if it could not be launched. */
  readonly child?: ChildProcess;
  readonly env: Variables;
  /** Whole once `ended` has resolved. */
  readonly output: Transcript;
  /** Resolves when the process is gone, whoever still holds its output. */
  readonly ended: Promise<Ending>;
}

/** Holds up the thread until the child has started, which takes several milliseconds. Never throws. */
export function launch(program: Program, streams: { input: boolean; capture: Stream }, pipes: OutputPipes): Launch {
  const { file, args, env } = program;
  const output = new Transcript(LIMIT_BYTES[streams.capture]);
  const pipe = pipes.open((data) => {
    output.add(data);
  });
  const into = (stream: Stream): number | "ignore" => (stream === streams.capture && pipe ? pipe.agentFd : "ignore");
  try {
    const child = spawn(file, args, {
      cwd: "/",
      env,
      detached: true,
      stdio: [streams.input ? "pipe" : "ignore", into("stdout"), into("stderr")],
    });
    child.stdin?.on("error", () => undefined); // A program need not read its input.
    return { child, env, output, ended: endingOf(child).finally(pipe?.close) };
  } catch (error) {
    pipe?.close();
    return { env, output, ended: Promise.resolve(spawnFailure(error)) };
  }
}

function endingOf(child: ChildProcess): Promise<Ending> {
  return new Promise((resolve) => {
    child.on("error", (error) => {
      resolve(spawnFailure(error));
    });
    child.on("exit", (code, signal) => {
      resolve(code === null ? { kind: "signalled", signal: String(signal) } : { kind: "exited", code });
    });
  });
}

/** Only the code is kept, since Node's message may quote a parameter's value. */
function spawnFailure(error: unknown): Ending {
  return { kind: "spawn-failed", code: (error as NodeJS.ErrnoException).code ?? "unknown error" };
}
