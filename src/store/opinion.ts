// What a Sentinel says about the primary.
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
export interface Description extends Endpoint {
  readonly flags: readonly string[];
  readonly fields: ReadonlyMap<string, string>;
}

export async function opinionOf(link: Link, name: string): Promise<Opinion & { readonly monitored: Description }> {
  await link.attempted();
  // Until a failover has ended, MASTER gives the new epoch with the old address. The address is asked for second,
  // so that it is never older than the epoch.
  const [reply, [host, port]] = (await link.use((redis) =>
    Promise.all([redis.call("SENTINEL", "MASTER", name), redis.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)]),
  )) as [string[], [string, string]];
  const monitored = readDescription(reply);
  const epoch = Number(monitored.fields.get("config-epoch"));
  const replicas = monitored.flags.includes("failover_in_progress") ? await known(link, "REPLICAS", name) : [];
  const picked = replicas.find(({ flags }) => flags.includes("promoted"));
  const named = { host, port: Number(port) };
  if (!picked || isSameEndpoint(picked, named)) return { primary: named, epoch, monitored };
  return { primary: { host: picked.host, port: picked.port }, epoch, isTentative: true, monitored };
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

function readDescription(reply: readonly string[]): Description {
  const fields = new Map<string, string>();
  for (let i = 0; i < reply.length; i += 2) fields.set(reply[i] ?? "", reply[i + 1] ?? "");
  const flags = fields.get("flags")?.split(",") ?? [];
  return { host: fields.get("ip") ?? "", port: Number(fields.get("port")), flags, fields };
}
