// Real clusters for tests, run through the built command. Whatever a test leaves running is ended when mocha ends,
// however it ends, and a test that fails prints the end of its nodes' logs.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Machine } from "../../src/local/machine.ts";
import { readIfPresent } from "../../src/local/process-record.ts";
import { findRedisProcess } from "../../src/servers/processes.ts";
import { readAddress } from "../../src/store/address.ts";
import { createSandbox } from "./sandbox.ts";
import { StoreCopies } from "./store-copies.ts";
import { until } from "./until.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SYSTOLE = join(ROOT, "dist/systole.cjs");
const LOG_TAIL_LINES = 40;

export interface SetupOptions {
  /** Scripts by name, installed as `ocf:test:NAME`. */
  agents?: Record<string, string>;
  /** For the nodes and for every command. */
  env?: Record<string, string>;
}

export interface ClusterOptions extends SetupOptions {
  /** Default: 3. */
  nodes?: number;
  /** One more machine, named `witness`. */
  witness?: boolean;
  /** crm text, loaded and settled before the promise resolves. */
  configuration?: string;
}

export interface DaemonOptions extends SetupOptions {
  /** More arguments for `systole daemon`. */
  args?: string[];
  configuration?: string;
}

const running = new Set<Installation>();
let logsOfStopped: string[] = [];
let built = false;

/** A state directory and the command that talks to it. By itself it starts nothing. Methods may be destructured. */
export class Installation {
  readonly #sandbox = createSandbox();
  readonly #clients = [];
  /** For the test's own files. It is removed by `stop`. */
  readonly scratch = this.#sandbox.dir;
  /** SYSTOLE_DIR. It does not exist until something is started. */
  readonly dir = join(this.scratch, "state");
  readonly env: NodeJS.ProcessEnv;

  constructor({ agents = {}, env = {} }: SetupOptions = {}) {
    if (!built) execFileSync(process.execPath, [join(ROOT, "scripts/build.mjs")], { stdio: "pipe" });
    built = true;
    const agentPath = join(this.scratch, "agents");
    mkdirSync(join(agentPath, "test"), { recursive: true });
    for (const [name, script] of Object.entries(agents)) {
      writeFileSync(join(agentPath, "test", name), script, { mode: 0o755 });
    }
    // Extra certificates triple the start-up of every Node process.
    const { NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
    this.env = { ...inherited, SYSTOLE_DIR: this.dir, SYSTOLE_AGENT_PATH: agentPath, ...env };
    running.add(this);
  }

  /** The command as a child process, for tests that signal it or read it as it goes. */
  spawn = (...args: string[]) => spawn(process.execPath, [SYSTOLE, ...args], { env: this.env });

  run = (...args: string[]) => this.pipe("", ...args);

  /** Like `run`, with `input` on standard input. */
  pipe = async (input: string, ...args: string[]) => {
    const child = this.spawn(...args);
    child.stdin.on("error", () => undefined).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { code: code as number | null, stdout, stderr };
  };

  /** Gives standard output, and throws unless the command exits 0. */
  ok = async (...args: string[]) => succeeded(args, await this.run(...args));

  /** What `systole status --json` prints. */
  status = async () => JSON.parse(await this.ok("status", "--json"));

  /** `configure load update`, and waits until the cluster has settled. */
  load = async (crmText: string) => {
    const args = ["configure", "load", "update", "-", "--wait"];
    return succeeded(args, await this.pipe(crmText, ...args));
  };

  /** The node that a resource runs on, or undefined. Throws if it runs on several. */
  locate = async (id: string): Promise<string | undefined> => {
    const resource = (await this.status()).resources.find((resource) => resource.id === id);
    const nodes = resource?.instances.map(({ node }) => node) ?? [];
    if (nodes.length > 1) throw new Error(`${id} runs on ${nodes.join(" and ")}`);
    return nodes[0];
  };

  /** A new connection of the library, in this process. `stop` closes it. */
  client = async (options = {}) => {
    const { connect } = await import("../../src/client/client.ts");
    const client = await connect({ dir: this.dir, ...options });
    this.#clients.push(client);
    return client;
  };

  get storeUrl(): string {
    return readAddress(this.dir).url;
  }

  /** The end of every node's log, and of what its daemon printed besides. */
  logs = () =>
    [this.scratch, this.dir]
      .flatMap((dir) => [dir, ...entriesOf(dir).filter((path) => /^(node\d+|witness)$/.test(basename(path)))])
      .flatMap((dir) => {
        const linesOf = (name) => readIfPresent(join(dir, name))?.split("\n").filter(Boolean) ?? [];
        const printed = linesOf("console.log").filter((line) => !/^\d{4}-\S+Z /.test(line));
        const lines = [...linesOf("systole.log").map(readable), ...printed].slice(-LOG_TAIL_LINES);
        return lines.length > 0 ? [`--- ${basename(dir)}`, ...lines] : [];
      })
      .join("\n");

  /** Cuts the power of everything, and removes the files. Safe to repeat. */
  stop = async () => {
    if (running.delete(this)) logsOfStopped.push(this.logs());
    for (const client of this.#clients.splice(0)) client.close();
    await this.#sandbox.remove();
  };
}

export class Cluster extends Installation {
  readonly store = new StoreCopies(this.dir);
  /** Undefined while the daemon is not running. */
  daemonPid = (node: string) => new Machine(this.dir, node).main()?.pid;
  /** The node's copy of the store. */
  storePid = (node: string) => findRedisProcess(join(this.dir, node, "redis"))?.pid;
  /** Every process of a node. */
  processes = (node: string) => new Machine(this.dir, node).processes();
}

/** `systole local up`. The nodes are node1, node2 and so on, and the fence device is `local-power`. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const cluster = new Cluster(options);
  const { nodes = 3, witness, configuration } = options;
  const size = ["--nodes", String(nodes), ...(witness ? ["--witness"] : [])];
  const args = ["local", "up", ...size, ...(configuration === undefined ? [] : ["-"])];
  return orStop(cluster, async () => succeeded(args, await cluster.pipe(configuration ?? "", ...args)));
}

/** A bare `systole daemon`. It runs inside a local machine only so that its services can be ended with it. */
export class Daemon extends Installation {
  readonly #machine = new Machine(this.scratch, "node1");
  readonly #args: string[];

  constructor(options: DaemonOptions = {}) {
    super(options);
    this.#args = options.args ?? [];
    this.#machine.create();
  }

  daemonPid = () => (this.#machine.main() ? this.#readNumber("daemon.pid") : undefined);
  storePid = () => findRedisProcess(join(this.dir, "redis"))?.pid;
  /** The daemon, its store, its agents and their services. */
  processes = () => this.#machine.processes();
  /** What the daemon has printed since it was last started. */
  output = () => readIfPresent(join(this.#machine.dir, "console.log")) ?? "";

  /** Resolves once this run of the daemon is the controller and has settled. */
  start = async () => {
    for (const name of ["daemon.pid", "daemon.status"]) rmSync(join(this.#machine.dir, name), { force: true });
    const watch = '"$@" & echo $! >daemon.pid; wait $!; echo $? >daemon.status';
    const args = ["-c", watch, "sh", process.execPath, SYSTOLE, "daemon", ...this.#args];
    await this.#machine.start({ file: "sh", args, env: this.env });
    await until("the daemon to settle", async () => !this.#machine.main() || (await this.run("wait")).code === 0);
    if (!this.#machine.main()) throw new Error(`The daemon ended at once:\n${this.output()}`);
  };

  /** Signals the daemon alone, and gives its exit status as a shell would, once it has ended. */
  kill = async (signal: NodeJS.Signals = "SIGKILL") => {
    const pid = this.daemonPid();
    if (pid !== undefined) process.kill(pid, signal);
    await until("the daemon to end", () => !this.#machine.main());
    return this.#readNumber("daemon.status");
  };

  restart = async (signal: NodeJS.Signals = "SIGKILL") => {
    await this.kill(signal);
    await this.start();
  };

  #readNumber(name: string) {
    const content = readIfPresent(join(this.#machine.dir, name));
    return content ? Number(content) : undefined;
  }
}

export async function startDaemon(options: DaemonOptions = {}): Promise<Daemon> {
  const daemon = new Daemon(options);
  return orStop(daemon, async () => {
    await daemon.start();
    if (options.configuration !== undefined) await daemon.load(options.configuration);
  });
}

/** A failed `before` hook reaches no `afterEach`, so here the logs go into the error. */
async function orStop<T extends Installation>(installation: T, start: () => Promise<unknown>): Promise<T> {
  try {
    await start();
    return installation;
  } catch (error) {
    await installation.stop();
    throw new Error(`${error.message}\n${logsOfStopped.pop()}`, { cause: error });
  }
}

function succeeded(args: string[], { code, stdout, stderr }): string {
  if (code !== 0) throw new Error(`"systole ${args.join(" ")}" exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

function readable(logLine: string): string {
  try {
    const { timestamp, level, message, stack = "" } = JSON.parse(logLine);
    return `${timestamp} ${level} ${message} ${stack}`.trimEnd();
  } catch {
    return logLine;
  }
}

function entriesOf(dir: string): string[] {
  try {
    return readdirSync(dir).map((name) => join(dir, name));
  } catch {
    return [];
  }
}

/** A root hook plugin, which `.mocharc.json` loads. Hooks set on import would serve only a parallel worker's first file. */
export const mochaHooks: Mocha.RootHookObject = {
  afterEach(this: Mocha.Context) {
    if (this.currentTest?.state === "failed") {
      const logs = [...logsOfStopped, ...[...running].map((installation) => installation.logs())].filter(Boolean);
      if (logs.length > 0) console.error(`\nLogs of "${this.currentTest.title}":\n${logs.join("\n")}\n`);
    }
    logsOfStopped = [];
  },
  async afterAll() {
    await Promise.all([...running].map((installation) => installation.stop()));
    logsOfStopped = [];
  },
};
