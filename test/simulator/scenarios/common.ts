/** A monitored service that starts on this node, and stays wherever it is moved to. */
export function serviceOn(node: string, id = "db", type = "service"): string {
  return `
    primitive ${id} ocf:model:${type} params tag=v0 meta resource-stickiness=1000 op monitor interval=5s
    location ${id}-home ${id} 100: ${node}`;
}

export const NO_FENCING = "\nproperty stonith-enabled=false";

/** No fence device, and no stop without quorum: only the reset keeps a resource to one owner. */
export const WATCHDOGS = "\nproperty watchdog-device=/dev/watchdog no-quorum-policy=ignore";

/** Nobody is lost, and quorum lasts, for as long as the scenario keeps a node cut off. */
export const PATIENT = "\nproperty node-timeout=30s quorum-timeout=30s";
