// What carries over, and yet will not work as it did under Pacemaker.
import type { Configuration } from "../../cib/configuration.ts";
import { primitivesOf } from "../../cib/resources.ts";
import { clusterSettings } from "../../cib/settings.ts";
import type { Aside } from "../../formats/set-aside.ts";

interface Circumstances {
  readonly asides: readonly Aside[];
  /** The input tells where resources run. */
  readonly hasStatus: boolean;
  /** How many members vote in the cluster that is to take it, if there is one yet. */
  readonly voters: number | undefined;
}

/** Fence agents that ask Corosync or sbd, by what to do about it. */
const FENCE_ADVICE = new Map([
  ["fence_sbd", "needs the sbd daemon, which follows Corosync. Use systole's own watchdog, or a power switch"],
  ["fence_scsi", 'makes its key from Corosync\'s node list. Give each node a "key" of its own'],
]);

export function* cautionsFor(configuration: Configuration, circumstances: Circumstances): Iterable<string> {
  const { asides, hasStatus, voters = 0 } = circumstances;
  const { nodes, properties } = configuration;
  if (nodes.length === 2 && voters < 3) {
    yield (
      "Two nodes with no witness have no majority once either is lost, so nothing would fail over. " +
      'Add a third, small machine with "systole cluster join TOKEN --witness".'
    );
  }
  const { fencingEnabled, watchdogDevice } = clusterSettings(configuration);
  const hasDevice = primitivesOf(configuration).some(({ primitive }) => primitive.agent.class === "stonith");
  if (!fencingEnabled) {
    yield "Fencing is off, so a node that falls silent is taken to be down, and its resources may run twice.";
  } else if (!hasDevice && watchdogDevice === undefined) {
    yield "No fence device carries over, so the resources of a lost node would wait for you. Add one, or a watchdog.";
  }
  for (const { primitive } of primitivesOf(configuration)) {
    const advice = primitive.agent.class === "stonith" ? FENCE_ADVICE.get(primitive.agent.type) : undefined;
    if (advice !== undefined) yield `${primitive.id}: ${primitive.agent.type} ${advice}.`;
  }
  if (properties.some(({ values }) => /^(true|yes|on|1)$/i.test(values["have-watchdog"] ?? ""))) {
    yield "sbd holds the watchdog, and stops with Corosync. Give systole the device with the property watchdog-device.";
  }
  if (hasStatus) return;
  const strangers = new Set(asides.flatMap(({ node }) => node ?? []));
  if (strangers.size > 0) {
    yield (
      `Whatever else runs on ${[...strangers].join(" or ")} would be started a second time. ` +
      'Stop it there, or import "cibadmin --query", which tells.'
    );
  }
}
