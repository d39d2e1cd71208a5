// What the soak watches, each read from outside the product.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Cluster } from "../support/cluster.ts";
import type { Figure } from "./figures.ts";

const PEAK_POLL_MS = 250;
/** Five files of 10 MiB. */
const LOG_LIMIT_MB = (5 * 10 * 2 ** 20) / 1e6;

export interface Gauge {
  readonly what: string;
  readonly unit: Figure["unit"];
  readonly read: () => number | Promise<number>;
  /** By its median, unless it rises and falls by design, or has a limit that half an hour does not reach. */
  readonly judged?: "by its peak" | { readonly atMost: number };
}

/** Abort `signal` before the cluster stops. */
export function gaugesOf(cluster: Cluster, nodes: readonly string[], signal: AbortSignal): Gauge[] {
  const most = (read: (node: string) => number) => () => Math.max(...nodes.map(read));
  const onDisk = (isMeant: (path: string) => boolean) =>
    most((node) => bytesIn(join(cluster.dir, node), isMeant) / 1e6);
  const isLog = (path: string) => path.endsWith(".log");
  const redisData = most((node) => bytesIn(join(cluster.dir, node, "redis"), (path) => !isLog(path)) / 1e6);
  const storeBytes = () => cluster.store.onPrimary(async (redis) => counterIn(await redis.info(), "used_memory"));
  return [
    ...nodes.map((node): Gauge => ({
      what: `Resident memory of the daemon of ${node}`,
      unit: "MB",
      read: () => residentBytes(cluster.daemonPid(node)) / 1e6,
    })),
    { what: "Most open files of a daemon", unit: "files", read: most((node) => openFiles(cluster.daemonPid(node))) },
    { what: "Most open files of a Redis", unit: "files", read: most((node) => openFiles(cluster.storePid(node))) },
    { what: "Memory that the store's primary uses", unit: "MB", read: async () => (await storeBytes()) / 1e6 },
    { what: "Largest data of a Redis on disk", unit: "MB", read: peakOf(redisData, signal), judged: "by its peak" },
    { what: "Largest logs of a node", unit: "MB", read: onDisk(isLog), judged: { atMost: LOG_LIMIT_MB } },
    {
      what: "Largest rest of a node's directory",
      unit: "MB",
      read: onDisk((path) => !isLog(path) && !path.startsWith("redis/")),
    },
  ];
}

/** A number in the answer to Redis's INFO. */
export function counterIn(info: string, name: string): number {
  return Number(new RegExp(`^${name}:(\\d+)`, "m").exec(info)[1]);
}

/** Gives the most since it was last asked. */
function peakOf(read: () => number, signal: AbortSignal): () => number {
  const values: number[] = [];
  const timer = setInterval(() => values.push(read()), PEAK_POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return () => Math.max(read(), ...values.splice(0));
}

function residentBytes(pid: number): number {
  return 1024 * Number(/^VmRSS:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
}

function openFiles(pid: number): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

/** Each file counts for a block at least, so that empty ones cannot pile up unseen. */
function bytesIn(dir: string, isMeant: (path: string) => boolean): number {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter(isMeant);
  const stats = paths.flatMap((path) => statSync(join(dir, path), { throwIfNoEntry: false }) ?? []);
  return stats.reduce((sum, { size, blksize }) => sum + Math.max(size, blksize), 0);
}
