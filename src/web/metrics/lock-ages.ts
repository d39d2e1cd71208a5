import { readVolumePartId, volumePartId } from "../../cib/inventory/names.ts";
import type { HistoryEntry } from "../../cluster/history.ts";
import type { Overview, ResourceOverview } from "../../cluster/overview.ts";

const LOCKING_AGENTS = ["ocf:systole:rbd", "ocf:systole:pv"];
const RECENT_MS = 60_000;

export interface HeldLock {
  readonly volume: string;
  readonly node: string;
  /** In milliseconds since 1970. */
  readonly since: number;
}

/** A lock is taken by the start of its resource, so the history tells its age, and the storage need not be asked. */
export class LockAges {
  /** By resource and node. */
  #starts = new Map<string, number>();

  note(entry: HistoryEntry): void {
    if (entry.type !== "operation" || !entry.ok) return;
    if (entry.action === "start") this.#starts.set(`${entry.resource} ${entry.node}`, Date.parse(entry.at));
    if (entry.action === "stop") this.#starts.delete(`${entry.resource} ${entry.node}`);
  }

  held({ resources }: Overview): HeldLock[] {
    const holdings = resources.flatMap((resource) =>
      locksOf(resource).flatMap((lock) =>
        resource.instances.map(({ node }) => [`${lock} ${node}`, { lock, node }] as const),
      ),
    );
    return [...new Map(holdings)].flatMap(([key, { lock, node }]) => {
      const since = this.#starts.get(key);
      return since === undefined ? [] : { volume: readVolumePartId(lock)?.volume ?? lock, node, since };
    });
  }

  /** Recent starts are kept too, as the overview may be older than they are. */
  forgetAllBut({ resources }: Overview, now: number): void {
    const locks = new Set(resources.flatMap(locksOf));
    const isKept = ([key, at]: [string, number]): boolean =>
      locks.has(key.slice(0, key.indexOf(" "))) || now - at < RECENT_MS;
    this.#starts = new Map([...this.#starts].filter(isKept));
  }
}

function locksOf({ id, agent, volumes = [] }: ResourceOverview): string[] {
  return LOCKING_AGENTS.includes(agent) ? [id] : volumes.map((volume) => volumePartId(volume, "lock"));
}
