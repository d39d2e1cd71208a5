// Properties that count when a file is simulated, and not in a live cluster.
import type { Configuration } from "./configuration.ts";
import { type Problem, warning } from "./problem.ts";
import { clusterSettings } from "./settings.ts";

/** Warns of those that `after` brings in. */
export function* checkLiveProperties(before: Configuration, after: Configuration): Iterable<Problem> {
  const [old, { startupFencing, nodePendingTimeoutMs }] = [clusterSettings(before), clusterSettings(after)];
  if (!startupFencing && old.startupFencing) {
    yield warning(
      { id: "property", word: "startup-fencing" },
      "property: startup-fencing=false is stored, but a live cluster does not act on it.",
      "With fencing on, a silent member is fenced unless it is known to be down, also when the cluster starts.",
    );
  }
  if (nodePendingTimeoutMs !== 0 && nodePendingTimeoutMs !== old.nodePendingTimeoutMs) {
    yield warning(
      { id: "property", word: "node-pending-timeout" },
      "property: node-pending-timeout is stored, but a live cluster does not act on it.",
      "A pending node is waited for, and is lost once it falls silent for node-timeout or does not answer the controller.",
    );
  }
}
