// An anchor is the ancestor of everything that one program starts. As a "child subreaper" it inherits the orphans that
// would go to init, so a service that daemonises stays among its descendants. Node cannot call prctl; Perl and Python can.
//
// It reads the program's arguments from standard input, each ended by a NUL, starts the program, prints its pid, and
// reaps until it has no child left. Until that input ends it starts nothing, which gives time to record it.
import { spawn } from "node:child_process";
import type { ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { SystoleError } from "../client/errors.ts";

export interface Program {
  readonly file: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

export interface Anchor {
  readonly pid: number;
  /** Starts the program and gives its pid, or undefined if the anchor has died. */
  release(): Promise<number | undefined>;
}

const PRCTL_SYSCALL: Readonly<Record<string, number>> = {
  x64: 157,
  ia32: 172,
  arm: 172,
  arm64: 167,
  riscv64: 167,
  loong64: 167,
  ppc64: 171,
  s390x: 172,
};

// 36 is PR_SET_CHILD_SUBREAPER. The anchor outlasts a signal sent to its process group, which the program shares.
const PERL = String.raw`
  syscall(0 + shift, 36, 1, 0, 0, 0) == 0 or die "cannot become a subreaper: $!\n";
  $/ = "\0"; chomp(my @program = <STDIN>); @program or exit;
  defined(my $pid = fork) or die "cannot fork: $!\n";
  unless ($pid) {
    open STDIN, "<", "/dev/null"; open STDOUT, ">&", STDERR;
    exec { $program[0] } @program; die "cannot run $program[0]: $!\n";
  }
  $SIG{$_} = "IGNORE" for qw(HUP INT TERM PIPE);
  print $pid; close STDOUT;
  1 while wait > 0;`;

const PYTHON = String.raw`
import ctypes, os, signal, subprocess, sys
if ctypes.CDLL(None).prctl(36, 1, 0, 0, 0): sys.exit("cannot become a subreaper")
program = sys.stdin.buffer.read().split(b"\0")[:-1] or sys.exit()
child = subprocess.Popen(program, stdin=subprocess.DEVNULL, stdout=2)
for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM: signal.signal(number, signal.SIG_IGN)
try: os.write(1, b"%d" % child.pid)
except OSError: pass
os.close(1)
try:
  while True: os.wait()
except ChildProcessError: pass`;

/** The ways to run an anchor, best first. */
function interpreters(): (readonly [file: string, ...args: string[]])[] {
  const python = ["python3", "-I", "-c", PYTHON] as const;
  const prctl = PRCTL_SYSCALL[process.arch];
  return prctl === undefined ? [python] : [["perl", "-e", PERL.replace(/\s+/g, " "), String(prctl)], python];
}

/** The anchor outlives this process. It and the program write to `outputFd`. */
export async function dropAnchor(program: Program, cwd: string, outputFd: number): Promise<Anchor> {
  for (const [file, ...args] of interpreters()) {
    const child = spawn(file, args, {
      cwd,
      // Perl would otherwise open the log with a complaint about a locale that is not installed.
      env: { ...program.env, PERL_BADLANG: "0" },
      detached: true,
      stdio: ["pipe", "pipe", outputFd],
    }) as ChildProcessByStdio<Writable, Readable, null>;
    if (child.pid !== undefined) return { pid: child.pid, release: () => release(child, program) };

    const [error] = (await once(child, "error")) as [NodeJS.ErrnoException];
    if (error.code !== "ENOENT") throw error;
  }
  throw new SystoleError("failed", "A local cluster needs perl or python3 on the PATH. Install either.");
}

async function release(
  anchor: ChildProcessByStdio<Writable, Readable, null>,
  { file, args }: Program,
): Promise<number | undefined> {
  anchor.stdin.on("error", () => undefined); // A dead anchor shows as an empty answer.
  anchor.stdin.end([file, ...args].map((word) => `${word}\0`).join(""));
  const answer = await text(anchor.stdout);
  anchor.unref();
  return answer === "" ? undefined : Number(answer);
}
