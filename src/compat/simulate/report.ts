// What one run of crm_simulate has found out. A part that was not asked for is absent.
import { nodeSettings } from "../../cib/settings.ts";
import type { Execution } from "../../client/simulation/results.ts";
import type { Allocation, NodeChange, ResourceChange } from "../../client/simulation/transition.ts";
import type { View } from "../status/view.ts";
import type { Modification } from "./events.ts";

export interface Report {
  /** About the time that is supposed. */
  readonly notice: string | undefined;
  readonly current: View;
  readonly modifications: readonly Modification[];
  readonly scores?: readonly Allocation[];
  readonly utilization?: readonly Allocation[];
  readonly changes?: { readonly nodes: readonly NodeChange[]; readonly resources: readonly ResourceChange[] };
  readonly execution?: Execution;
  readonly revised?: View;
}

export type Amounts = ReadonlyMap<string, number>;

/** What each node has, less what is `allocated` to it. */
export function capacities({ snapshot }: View, allocated: readonly Allocation[]): [string, Amounts][] {
  return snapshot.nodes.map(({ name }) => {
    const free = new Map(nodeSettings(snapshot.configuration, name).capacity);
    for (const { utilization } of allocated.filter(({ node }) => node === name)) {
      for (const [kind, amount] of utilization) free.set(kind, (free.get(kind) ?? 0) - amount);
    }
    return [name, free];
  });
}
