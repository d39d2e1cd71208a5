// All that crm_mon and crm_simulate show of a cluster at one moment.
import { LIVE_PROPERTIES } from "../../cib/pacemaker.ts";
import type { CibAccess } from "../../client/cib-access.ts";
import { pictureOf, type Picture } from "../../client/simulation/picture.ts";
import { planOf, type Scene } from "../../client/simulation/scene.ts";
import type { HistoryEntry } from "../../cluster/history.ts";
import { printStatus } from "../../formats/xml/status-print.ts";
import { readLog, type Log } from "./log.ts";
import { ctime } from "./words.ts";

export type Fence = Extract<HistoryEntry, { type: "fence" }>;

export interface Snapshot extends Picture, Log {
  /** Oldest first. A file has none. */
  readonly fences?: readonly Fence[];
  /** For properties that Pacemaker writes into its configuration, and systole does not. */
  readonly impliedProperties?: ReadonlyMap<string, string>;
}

/** `xml` is the CIB that the scene was read from. Without, the log is the shortest that leads to the scene. */
export function snapshotOf(scene: Scene, xml = printStatus(scene.configuration, scene.status)): Snapshot {
  return { ...pictureOf(planOf(scene)), ...readLog(xml, scene.configuration) };
}

export async function takeSnapshot(cib: CibAccess, withFences: boolean): Promise<Snapshot> {
  const { client } = cib;
  if (!client) return snapshotOf(await cib.scene(), await cib.xml());
  const [scene, { at, who }, history] = await Promise.all([
    cib.scene(),
    client.storedConfiguration(),
    withFences ? client.history() : undefined,
  ]);
  const snapshot = snapshotOf(scene);
  const [user, origin] = who.split("@");
  return {
    ...snapshot,
    lastChange: { time: ctime(at), user, client: "systole", origin },
    fences: history?.filter((entry): entry is Fence => entry.type === "fence"),
    impliedProperties: LIVE_PROPERTIES,
  };
}
