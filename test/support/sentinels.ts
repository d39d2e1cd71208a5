// A real Sentinel set on loopback, with the settings that docs/store.md advises.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { findRedisServer } from "../../src/servers/command.ts";
import { claimPort, LOOPBACK } from "../../src/servers/ports.ts";
import { tempDir } from "./temp.ts";
import { until } from "./until.ts";

export const NAME = "main";
export const PASSWORD = "sesame/@?%";
export const SENTINEL_PASSWORD = "sesame+&too";

export interface Member {
  port: number;
  signal(signal: NodeJS.Signals): void;
  /** One command, on a connection of its own. */
  call(command: string, ...args: (string | number)[]): Promise<string | string[]>;
}

export interface SetOptions {
  /** The program. Default: the one that systole would run. */
  server?: string;
  tls?: boolean;
  /** With false, only `SENTINEL FAILOVER` changes the primary. */
  failsOver?: boolean;
}

export type TestSet = Awaited<ReturnType<typeof startSentinelSet>>;

const children: ChildProcess[] = [];
process.prependListener("exit", () => children.forEach((child) => child.kill("SIGKILL")));

/** Three copies, of which the first is the primary, and three Sentinels. */
export async function startSentinelSet({ server, tls = false, failsOver = true }: SetOptions = {}) {
  const dir = tempDir();
  const certificate = tls ? makeCertificate(dir) : undefined;
  const own: ChildProcess[] = [];

  async function start(name: string, password: string, settings: string[], ...args: string[]): Promise<Member> {
    const home = join(dir, name);
    mkdirSync(home);
    const port = await claimPort(home);
    const listening = certificate ? tlsSettings(port, certificate) : [`port ${port}`];
    const file = join(home, "server.conf");
    writeFileSync(file, [`bind ${LOOPBACK}`, ...listening, `requirepass ${password}`, ...settings, ""].join("\n"));
    const child = spawn(server ?? findRedisServer(), [file, ...args], { cwd: home, stdio: "ignore" });
    child.unref();
    for (const list of [children, own]) list.push(child);
    const options = { host: LOOPBACK, port, password, tls: certificate && { ca: readFileSync(certificate) } };
    const call: Member["call"] = (command, ...args) => {
      const redis = new Redis({ ...options, protocol: 2, enableReadyCheck: false, retryStrategy: null });
      redis.on("error", () => undefined);
      return redis.call(command, ...args).finally(() => redis.disconnect()) as ReturnType<Member["call"]>;
    };
    await until(`${name} to answer`, () => call("PING"));
    return { port, call, signal: (signal) => void child.kill(signal) };
  }

  const copy = [`masterauth ${PASSWORD}`, "appendonly yes", 'save ""', "repl-diskless-sync-delay 0"];
  const first = await start("copy0", PASSWORD, copy);
  const replica = [...copy, `replicaof ${LOOPBACK} ${first.port}`];
  const replicas = await Promise.all([1, 2].map((i) => start(`copy${i}`, PASSWORD, replica)));
  for (const each of replicas) {
    await until("a replica to follow", async () => (await each.call("ROLE"))[3] === "connected");
  }

  const watching = [
    `sentinel monitor ${NAME} ${LOOPBACK} ${first.port} 2`,
    `sentinel auth-pass ${NAME} ${PASSWORD}`,
    `sentinel down-after-milliseconds ${NAME} ${failsOver ? 1000 : 600_000}`,
    `sentinel failover-timeout ${NAME} 2000`,
    `sentinel parallel-syncs ${NAME} 5`,
  ];
  const sentinels = await Promise.all(
    [0, 1, 2].map((i) => start(`sentinel${i}`, SENTINEL_PASSWORD, watching, "--sentinel")),
  );
  // Beyond the advice, they greet each other more often, which only shortens the set-up.
  const periods = ["tilt-period", 1000, "ping-period", 250, "ask-period", 500, "publish-period", 200];
  for (const sentinel of sentinels) await sentinel.call("SENTINEL", "DEBUG", ...periods);
  for (const sentinel of sentinels) {
    await until("a Sentinel to know the set", async () =>
      (await sentinel.call("INFO", "sentinel")).includes("slaves=2,sentinels=3"),
    );
  }

  const copies = [first, ...replicas];
  const hosts = sentinels.map(({ port }) => `${LOOPBACK}:${port}`).join(",");
  const [login, query] = [PASSWORD, SENTINEL_PASSWORD].map(encodeURIComponent);
  return {
    url: `${tls ? "rediss" : "redis"}+sentinel://:${login}@${hosts}/${NAME}/3?sentinel-password=${query}`,
    certificate,
    copies,
    sentinels,
    /** According to the last Sentinel. */
    async primary() {
      const [, port] = await sentinels[2].call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME);
      return copies.find((copy) => copy.port === Number(port));
    },
    stop: () => own.forEach((child) => child.kill("SIGKILL")),
  };
}

/** One self-signed file, with its key, for all the servers. */
function makeCertificate(dir: string): string {
  const file = join(dir, "server.pem");
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=store -addext".split(" ");
  execFileSync("openssl", [...request, `subjectAltName=IP:${LOOPBACK}`, "-keyout", file, "-out", file], {
    stdio: "pipe",
  });
  return file;
}

function tlsSettings(port: number, certificate: string): string[] {
  const files = ["cert", "key", "ca-cert"].map((kind) => `tls-${kind}-file ${certificate}`);
  return ["port 0", `tls-port ${port}`, ...files, "tls-replication yes", "tls-auth-clients no"];
}
