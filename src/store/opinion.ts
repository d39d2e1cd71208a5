// What a Sentinel says about the primary.
import { majorityOf } from "../cluster/ledger.ts";
import type { Link } from "./link.ts";
import { isSameEndpoint, type Endpoint } from "./sentinel-set.ts";

/** Whom one Sentinel takes for the primary. Each failover has a higher epoch. */
export interface Opinion {
  readonly primary: Endpoint;
  readonly epoch: number;
  /** It leads a failover, and has picked this copy. It learns up to a second late that the copy has taken over. */
  readonly isTentative?: true;
}

/** One server, as a Sentinel describes it. */
export interface Description {
  readonly endpoint: Endpoint;
  readonly flags: readonly string[];
  readonly fields: ReadonlyMap<string, string>;
}

export interface SentinelView extends Opinion {
  readonly monitored: Description;
  /** By its own lights. Others may still hear the primary. */
  readonly isPrimaryDown: boolean;
  /** A copy that takes writes while the primary is down, though no failover has made it the primary. */
  readonly standIn?: Endpoint;
}

export async function viewOf(link: Link, name: string): Promise<SentinelView> {
  await link.attempted();
  // Until a failover has ended, MASTER gives the new epoch with the old address. The address is asked for second,
  // so that it is never older than the epoch.
  const [reply, [host, port]] = (await link.use((redis) =>
    Promise.all([redis.call("SENTINEL", "MASTER", name), redis.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)]),
  )) as [string[], [string, string]];
  const monitored = readDescription(reply);
  const epoch = Number(monitored.fields.get("config-epoch"));
  const isPrimaryDown = monitored.flags.includes("s_down");
  const isFailingOver = monitored.flags.includes("failover_in_progress");
  const replicas = isPrimaryDown || isFailingOver ? await known(link, "REPLICAS", name) : [];
  const picked = replicas.find(({ flags }) => flags.includes("promoted"))?.endpoint;
  const standIn = replicas.find(
    ({ flags, fields }) => fields.get("role-reported") === "master" && !flags.includes("s_down"),
  )?.endpoint;
  const view = { primary: { host, port: Number(port) }, epoch, monitored, isPrimaryDown, standIn };
  return picked && !isSameEndpoint(picked, view.primary) ? { ...view, primary: picked, isTentative: true } : view;
}

export async function known(link: Link, kind: "REPLICAS" | "SENTINELS", name: string): Promise<Description[]> {
  return ((await link.use((redis) => redis.call("SENTINEL", kind, name))) as string[][]).map(readDescription);
}

/** Those that no other outweighs. They agree, unless two failovers have been given one epoch. */
export function weightiest(opinions: readonly Opinion[]): Opinion[] {
  const weightOf = ({ epoch, isTentative }: Opinion): number => epoch + (isTentative ? 0.5 : 0);
  const greatest = Math.max(...opinions.map(weightOf));
  return opinions.filter((opinion) => weightOf(opinion) === greatest);
}

/** Whether those that answer, out of `total`, have lost the primary and are too few to elect another. */
export function areStranded(answering: readonly SentinelView[], total: number): boolean {
  return answering.length < majorityOf(total) && answering.every(({ isPrimaryDown }) => isPrimaryDown);
}

function readDescription(reply: readonly string[]): Description {
  const fields = new Map<string, string>();
  for (let i = 0; i < reply.length; i += 2) fields.set(reply[i] ?? "", reply[i + 1] ?? "");
  const flags = fields.get("flags")?.split(",") ?? [];
  return { endpoint: { host: fields.get("ip") ?? "", port: Number(fields.get("port")) }, flags, fields };
}
