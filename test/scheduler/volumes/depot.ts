// A world with an inventory, in which bindings and seats are committed as a controller would.
import { lower } from "../../../src/cib/inventory/lower.ts";
import { Inventory } from "../../../src/cib/inventory/schema.ts";
import { agentName, primitivesOf } from "../../../src/cib/resources.ts";
import { parametersOf } from "../../../src/cib/settings.ts";
import { explainAll } from "../../../src/scheduler/explain.ts";
import { World } from "../world.ts";
import { withSeating } from "./seating-edit.ts";

export const HOST = "kubernetes.io/hostname";
export const LATE = { name: "late", provisioner: "none", bindingMode: "WaitForFirstConsumer" };

export const is = (key: string, ...values: string[]) => [{ key, operator: "In", values }];

export function volume(name: string, gi: number, nodes = "", more = {}) {
  const nodeAffinity = nodes ? [is(HOST, ...nodes.split(" "))] : undefined;
  const source = { type: nodes ? "local" : "shared", path: `/srv/${name}` };
  const shape = { capacity: `${gi}Gi`, accessModes: ["ReadWriteOnce"], storageClass: "late" };
  return { name, uid: `uid-${name}`, ...shape, source, nodeAffinity, ...more };
}

export function claim(name: string, gi: number, more = {}) {
  return {
    name,
    uid: `uid-${name}`,
    request: `${gi}Gi`,
    accessModes: ["ReadWriteOnce"],
    storageClass: "late",
    ...more,
  };
}

export function pod(name: string, claims = "", spec = {}, more = {}) {
  const volumes = (claims.match(/\S+/g) ?? []).map((claim) => ({ type: "claim", name: claim, claim }));
  return { name, uid: `uid-${name}`, spec: { container: { name: "main", image: "none" }, volumes, ...spec }, ...more };
}

export function apart(app: string, topologyKey = HOST) {
  return { podAntiAffinity: [{ selector: is("app", app), topologyKey }] };
}

export class Depot extends World {
  constructor(inventory: object, text = "", nodeCount = 3) {
    super(text, nodeCount);
    this.adopt({ ...this.configuration, inventory: Inventory.parse({ classes: [LATE], ...inventory }) });
  }

  get inventory(): Inventory {
    return this.configuration.inventory!;
  }

  /** What is new begins probed and stopped. */
  adopt(configuration): this {
    this.configuration = configuration;
    for (const { primitive, parents } of primitivesOf(lower(configuration))) {
      const { id, agent } = primitive;
      this.definitions.set(id, { agent: agentName(agent), parameters: parametersOf(primitive, parents) });
      for (const [node, { records }] of this.nodes) if (!records.has(id)) this.set(id, node, {});
    }
    return this;
  }

  reconfigure(text: string): this {
    const { inventory } = this;
    return this.configure(text).adopt({ ...this.configuration, inventory });
  }

  change(section: keyof Inventory, name: string, change: object): this {
    const items = this.inventory[section].map((item) => (item.name === name ? { ...item, ...change } : item));
    return this.adopt({ ...this.configuration, inventory: { ...this.inventory, [section]: items } });
  }

  label(name: string, labels: Record<string, string>): this {
    const others = this.configuration.nodes.filter((node) => node.name !== name);
    return this.adopt({ ...this.configuration, nodes: [...others, { name, attributes: [], utilization: [], labels }] });
  }

  commit(): this {
    return this.adopt(withSeating(this.configuration, this.plan()));
  }

  /** Commits and acts until nothing is left. */
  rest(): string[] {
    const done: string[] = [];
    for (let round = 0; round < 10; round++) {
      done.push(...this.commit().settle());
      if (withSeating(this.configuration, this.plan()) === this.configuration) return done;
    }
    throw new Error("the seating does not come to rest");
  }

  /** What this pass would bind. */
  bindings(): Record<string, unknown> {
    const { bindings } = this.plan().seating;
    return Object.fromEntries(bindings.map((each) => [each.claim, "volume" in each ? each.volume : each.provision]));
  }

  seats(): Record<string, string> {
    return Object.fromEntries(this.plan().seating.seats);
  }

  explain(id?: string): string {
    return explainAll(this.plan(), id)
      .flatMap(({ summary, details, remedies }) => [summary, ...details, ...remedies])
      .join("\n");
  }
}
