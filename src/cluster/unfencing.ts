// What the controller and a node say to each other about unfencing. The node runs its own, as some devices demand.
import type { Configuration } from "../cib/configuration.ts";
import { unfenceStepsFor, type FenceStep } from "../cib/fencing.ts";
import { memoise } from "../cib/memoise.ts";
import type { Member } from "./ledger.ts";
import { isNewer, type Revision } from "./revision.ts";

/** How one attempt ended. */
export interface UnfenceResult {
  readonly warrant: Revision;
  /** The marks of the devices that were switched on. */
  readonly devices: readonly string[];
  readonly error?: string;
}

/** Where a member's unfencing stands in the ledger. */
export interface Unfencing {
  /** The stamp of the write that allows it one attempt. It stays until that attempt is known to be over. */
  readonly warrant?: Revision;
  /** The daemon that was given the warrant. */
  readonly incarnation?: number;
  /** The marks of the devices that have let it in since it was last condemned or down. */
  readonly devices: readonly string[];
  /** Why the latest attempt failed. */
  readonly error?: string;
}

/** The warrant that a member may act on. One from before its admission may have been overtaken by a fence. */
export function validWarrantOf({ standing, since, unfencing }: Member): Revision | undefined {
  const warrant = unfencing?.warrant;
  return standing.state === "up" && warrant && isNewer(warrant, since) ? warrant : undefined;
}

export function isUnfenced({ name, unfencing }: Member, configuration: Configuration): boolean {
  return unfenceStepsFor(configuration, name).every((step) => unfencing?.devices.includes(markOf(step)));
}

/** Changes with a device's agent or parameters. The list of its nodes is left out, so a new node disturbs no other. */
export function markOf(step: FenceStep): string {
  return marked(step).mark;
}

const marked = memoise(({ call: { device, plug } }: FenceStep): { mark: string } => {
  const parameters = Object.entries(device.parameters).filter(([name]) => !name.startsWith("pcmk_host_"));
  const sorted = parameters.sort(([a], [b]) => (a < b ? -1 : 1));
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(JSON.stringify([device.agent, plug, sorted]))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return { mark: `${device.id} ${hash.toString(36)}` };
});
