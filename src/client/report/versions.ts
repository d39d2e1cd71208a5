import { join } from "node:path";
import type { Edition } from "../../cluster/ledger.ts";
import { namesIn } from "../../store/backup-files.ts";
import { readStored } from "../doctor/disk.ts";
import { withAdoptedAlerts } from "../kept-alerts.ts";

/** The versions of the configuration that the store has, and those that only the disks have. Oldest first. */
export async function keptVersions(inStore: readonly Edition[], nodeDirs: Iterable<string>): Promise<Edition[]> {
  const editions = new Map(inStore.map((edition) => [`${edition.version}.json`, edition]));
  for (const dir of nodeDirs) {
    const folder = join(dir, "versions");
    for (const name of await namesIn(folder).catch(() => [])) {
      if (editions.has(name) || !/^\d+\.json$/.test(name)) continue;
      const edition = readStored(join(folder, name)) as Edition | undefined;
      if (edition) editions.set(name, edition);
    }
  }
  return Promise.all([...editions.values()].sort((left, right) => left.version - right.version).map(withAdoptedAlerts));
}
