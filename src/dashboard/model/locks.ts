// Who holds each volume.
import type { Locks, Status } from "../../web/schemas.ts";
import type { Tone } from "./state.ts";
import { describeAge } from "./words.ts";

export interface Holding {
  readonly volume: string;
  readonly tone: Tone;
  readonly text: string;
}

const TONES = { stale: "bad", foreign: "bad", lost: "unknown", passing: "busy", held: "good" } as const;
const WORST_FIRST: readonly Tone[] = ["bad", "unknown", "warn", "busy", "good", "idle"];

/** Trouble comes first. A holder has several kinds of lock on a volume, which make one line while they agree. */
export function holdingsOf({ locks, free, unread }: Locks, now: number): Holding[] {
  const distinct = new Map(locks.map((lock) => [`${lock.volume} ${lock.holder} ${lock.standing}`, lock]));
  const held = [...distinct.values()].map(({ volume, holder, standing, since, why }): Holding => {
    const age = since === undefined ? "" : ` for ${describeAge(now - Date.parse(since))}`;
    const text = standing === "held" ? `held by ${holder}${age}` : `${standing} lock of ${holder}: ${why}`;
    return { volume, tone: TONES[standing], text };
  });
  const read = new Set([...locks.map(({ volume }) => volume), ...free]);
  const gaps = new Map(unread.filter(({ id }) => !read.has(id)).map((gap) => [gap.id, gap]));
  const holdings = [
    ...held,
    ...free.map((volume): Holding => ({ volume, tone: "idle", text: "free" })),
    ...[...gaps].map(([volume, { node, why }]): Holding => ({
      volume,
      tone: "warn",
      text: `not read${node ? ` on ${node}` : ""}: ${why}`,
    })),
  ];
  return holdings.sort((one, other) => WORST_FIRST.indexOf(one.tone) - WORST_FIRST.indexOf(other.tone));
}

/** Reading locks runs agents on the nodes. This changes only when a lock may have. */
export function occasionForLocks({ version, nodes, resources }: Status): string {
  const lockers = resources.filter(({ agent }) => agent === "ocf:systole:pv" || agent === "ocf:systole:rbd");
  return JSON.stringify([version, nodes.map(({ state }) => state), lockers.map(({ instances }) => instances)]);
}
