import type { ClusterSettings } from "../cib/settings.ts";
import type { NodeStatus } from "../cib/status.ts";
import type { Action } from "../scheduler/plan.ts";

/** Counts what is under way against `batch-limit`, `node-action-limit` and `migration-limit`, for one round of orders. */
export class Throttle {
  readonly #limits: Readonly<Record<"batch" | "node" | "migration", number>>;
  readonly #actions = new Map<string, number>();
  readonly #migrations = new Map<string, number>();
  #total = 0;

  /** `front` is what waits for nothing. A migration between its two halves shows only there. */
  constructor(settings: ClusterSettings, nodes: readonly NodeStatus[], front: readonly Action[]) {
    const { batchLimit, nodeActionLimit, migrationLimit } = settings;
    const migration = migrationLimit > 0 ? migrationLimit : Infinity;
    this.#limits = { batch: batchLimit || Infinity, node: nodeActionLimit || Infinity, migration };
    if (Object.values(this.#limits).every((limit) => limit === Infinity)) return;
    // What a node that is not online was doing may never end, and must not keep the others waiting.
    for (const { name, instances } of nodes.filter(({ state }) => state === "online")) {
      for (const { pending, migration } of instances) {
        if (pending.length > 0) this.#count(name);
        const isMigrating = pending.includes("migrate_to") || pending.includes("migrate_from");
        if (migration && isMigrating) this.#countMigration([migration.source, migration.target]);
      }
    }
    for (const action of front) {
      if (action.action === "migrate_from" && !action.inFlight) this.#countMigration(endsOf(action));
    }
  }

  /** Says whether there is room for an action, and if so takes it. */
  admit(action: Action): boolean {
    const { node = "" } = action;
    if (this.#total >= this.#limits.batch || (this.#actions.get(node) ?? 0) >= this.#limits.node) return false;
    if (action.action === "migrate_to") {
      if (endsOf(action).some((end) => (this.#migrations.get(end) ?? 0) >= this.#limits.migration)) return false;
      this.#countMigration(endsOf(action));
    }
    this.#count(node);
    return true;
  }

  #count(node: string): void {
    this.#total++;
    this.#actions.set(node, (this.#actions.get(node) ?? 0) + 1);
  }

  #countMigration(ends: readonly string[]): void {
    for (const end of ends) this.#migrations.set(end, (this.#migrations.get(end) ?? 0) + 1);
  }
}

function endsOf({ node = "", peer = "" }: Action): string[] {
  return [node, peer];
}
