// sentinel.conf. All of it follows from the ledger, but for what the Sentinel has learnt and promised.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { majorityOf, type Site } from "../cluster/ledger.ts";
import type { Opinion } from "../store/opinion.ts";
import { formatEndpoint, isSameEndpoint, type Endpoint } from "../store/sentinel-set.ts";
import { quoted, setName, sharedSettings, type Post } from "./replicated.ts";
import type { Server } from "./server.ts";
import { copyAt, sentinelAt } from "./site.ts";

const DOWN_AFTER_MS = 1000;
/** An election that nobody wins is repeated after twice this. */
const FAILOVER_TIMEOUT_MS = 2000;

export interface Memory {
  readonly opinion?: Opinion;
  /** The highest epoch that it has seen, and the last in which it has voted. */
  readonly currentEpoch: number;
  readonly leaderEpoch: number;
  /** See `Briefing`. */
  readonly stamp?: string;
}

export interface Briefing extends Required<Memory> {
  readonly keepers: readonly Site[];
  /** Stands for all that only a restart can change, so that a daemon knows whether a Sentinel that it adopts fits. */
  readonly stamp: string;
}

export function sentinelConfig(post: Post, server: Server, briefing: Briefing): string {
  const { keepers, opinion, currentEpoch, leaderEpoch, stamp } = briefing;
  const { primary, epoch } = opinion;
  const name = setName(post.cluster);
  const replicas = keepers.map(copyAt).filter((copy) => !isSameEndpoint(copy, primary));
  const fellows = keepers.map(sentinelAt).filter((sentinel) => !isSameEndpoint(sentinel, server));
  const idOf = (sentinel: Endpoint): string => digest(name, formatEndpoint(sentinel));
  const settings = [
    `myid ${idOf(server)}`,
    `announce-ip ${server.host}`,
    `monitor ${name} ${primary.host} ${primary.port} ${majorityOf(keepers.length)}`,
    `auth-pass ${name} ${quoted(server.password)}`,
    `down-after-milliseconds ${name} ${DOWN_AFTER_MS}`,
    `failover-timeout ${name} ${FAILOVER_TIMEOUT_MS}`,
    `parallel-syncs ${name} 5`,
    `config-epoch ${name} ${epoch}`,
    `leader-epoch ${name} ${leaderEpoch}`,
    `current-epoch ${Math.max(currentEpoch, epoch)}`,
    ...replicas.map(({ host, port }) => `known-replica ${name} ${host} ${port}`),
    ...fellows.map((fellow) => `known-sentinel ${name} ${fellow.host} ${fellow.port} ${idOf(fellow)}`),
  ];
  return `${sharedSettings(post, server)}\n\n# stamp ${stamp}\n${settings.map((line) => `sentinel ${line}\n`).join("")}`;
}

/** What is missing or damaged is forgotten: the other Sentinels know it too. */
export function readMemory(file: string, cluster: string): Memory {
  let text = "";
  try {
    text = readFileSync(file, "latin1");
  } catch {
    // It has never run.
  }
  const name = setName(cluster);
  const find = (pattern: string): string[] => new RegExp(`^${pattern}$`, "m").exec(text)?.slice(1) ?? [];
  const epochOf = (setting: string): number => Number(find(`sentinel ${setting} (\\d{1,15})`)[0] ?? 0);
  const [host = "", port] = find(`sentinel monitor ${name} (\\S+) ([1-9]\\d{0,4}) \\d+`);
  const isSound = isIP(host) !== 0 && Number(port) <= 65_535;
  return {
    opinion: isSound ? { primary: { host, port: Number(port) }, epoch: epochOf(`config-epoch ${name}`) } : undefined,
    currentEpoch: epochOf("current-epoch"),
    leaderEpoch: epochOf(`leader-epoch ${name}`),
    stamp: find("# stamp (\\w+)")[0],
  };
}

/** Forty hex digits, as Sentinel wants for an id. */
export function digest(...parts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 40);
}
