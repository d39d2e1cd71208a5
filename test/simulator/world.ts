// A cluster on a virtual clock. The nodes are the shipped code; all around them is a model.
import type { Configuration, Resource } from "../../src/cib/configuration.ts";
import type { AgentCall } from "../../src/cib/definition.ts";
import { cloneOf, findResource } from "../../src/cib/resources.ts";
import type { Happening } from "../../src/cluster/history.ts";
import { foundingLedger } from "../../src/cluster/ledger.ts";
import type { Ballot } from "../../src/cluster/voter.ts";
import type { Calendar } from "../../src/cluster/windows.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import type { Conduct } from "./agents.ts";
import { Checker } from "./checker.ts";
import { Clock } from "./clock.ts";
import { Commands } from "./commands.ts";
import { Copies } from "./copies.ts";
import type { Trap } from "./daemon.ts";
import { Fences } from "./fences.ts";
import { EPOCH, Machine } from "./machine.ts";
import { Members } from "./members.ts";
import { Network } from "./network.ts";
import { Operator } from "./operator.ts";
import type { Random } from "./random.ts";
import { Storage } from "./storage.ts";
import { Volumes } from "./volumes.ts";

/** The chances of mishap for each run of an agent or a device, and for each write that a power cut interrupts. */
export const NO_MISHAPS = {
  agentFails: 0,
  agentHangs: 0,
  agentIsSlow: 0,
  failureEndsService: 0,
  fenceMisbehaves: 0,
  unsyncedSurvives: 0,
};

const COUNTED_ACTIONS = new Map([
  ["start", "starts"],
  ["stop", "stops"],
  ["promote", "promotions"],
  ["demote", "demotions"],
  ["notify", "notifications"],
]);

export interface Setting {
  readonly nodes: readonly string[];
  /** Those of `nodes` that only vote. */
  readonly witnesses: readonly string[];
  /** Whether the store lives on the nodes. If not, it is the operator's, and has faults of its own only. */
  readonly ownsStore: boolean;
  readonly configuration: Configuration;
  readonly random: Random;
  /** Whether to keep a timeline. It changes nothing else. */
  readonly traced: boolean;
}

export class World {
  readonly clock = new Clock();
  readonly random: Random;
  readonly network = new Network(this);
  readonly fences = new Fences(this);
  readonly volumes = new Volumes(this);
  readonly storage = new Storage(this);
  readonly operator = new Operator(this);
  readonly commands = new Commands(this);
  readonly members = new Members(this);
  readonly copies: Copies | undefined;
  readonly checker: Checker;
  /** All that have ever had a seat. */
  readonly machines: Machine[] = [];
  /** How often each kind of thing has happened. */
  readonly counts = new Map<string, number>();
  readonly timeline: { readonly at: number; readonly what: string }[] = [];
  odds = NO_MISHAPS;
  troubledUntil = Infinity;
  trap: Trap | undefined;
  /** For the daemons that start from now on. Without it no window opens. */
  calendar: Calendar | undefined;
  onFenced: ((machine: Machine) => void) | undefined;
  conductOf: (call: AgentCall, machine: Machine) => Conduct | undefined = () => undefined;
  readonly #setting: Setting;

  constructor(setting: Setting) {
    const { nodes, witnesses, ownsStore, configuration, random } = setting;
    const seats = nodes.map((name) => ({ name, witness: witnesses.includes(name) || undefined }));
    const ledger = foundingLedger(seats, { version: 1, who: "founder", at: EPOCH, changes: [], configuration });
    this.#setting = setting;
    this.random = random;
    this.checker = new Checker(this, ledger);
    for (const name of nodes) this.addMachine(name, { incarnation: 0, term: 0, candidate: null, ledger });
    this.copies = ownsStore ? new Copies(this) : undefined;
  }

  addMachine(name: string, ballot: Ballot): Machine {
    const machine = new Machine(name, ballot, this);
    this.machines.push(machine);
    this.machines.sort((a, b) => a.life - b.life);
    this.copies?.admit(machine);
    return machine;
  }

  /** The latest to bear this name. */
  machine(name: string): Machine {
    const machine = this.machines.findLast((each) => each.name === name);
    if (!machine) throw new Error(`There is no machine "${name}".`);
    return machine;
  }

  /** The machine whose daemon believes that it leads. There may be several, or none. */
  get controller(): Machine | undefined {
    return this.machines.find(({ daemon }) => daemon?.node.isController);
  }

  get founding(): Configuration {
    return this.#setting.configuration;
  }

  /** A primitive as the cluster was founded with it: in its clone, if it had one to itself. */
  founded(id: string): Resource {
    const clone = cloneOf(this.founding, id);
    return clone?.child.id === id ? clone : findResource(this.founding, id)!;
  }

  note(what: string): void {
    if (this.#setting.traced) this.timeline.push({ at: this.clock.now, what });
  }

  happen(kind: string, what?: string): void {
    this.counts.set(kind, (this.counts.get(kind) ?? 0) + 1);
    if (what !== undefined) this.note(what);
  }

  /** What a node says has happened. It goes into the timeline and the counts, and the checker ignores it. */
  record({ name }: Machine, happening: Happening): void {
    if (happening.type === "controller") {
      this.happen("controllers elected", `${name} leads, in term ${happening.term}`);
    } else if (happening.type === "member") {
      const { member, state, why } = happening;
      const kind = why.includes("came back") ? "verdicts voided" : `members committed as ${state}`;
      if (why.includes("watchdog has reset")) this.happen("members down by watchdog");
      this.happen(kind, `${member} is ${state}: ${why}`);
    } else if (happening.type === "fence") {
      if (happening.action === "on") return;
      if (happening.ok && (happening.level ?? 1) > 1) this.happen("fences at a later level");
      if (happening.ok) this.note(`the fence of ${happening.target} is confirmed`);
      else this.happen("failed fences", `fence of ${happening.target} fails`);
    } else if (happening.type === "operation") {
      const { action, resource, ok, why } = happening;
      const kind = COUNTED_ACTIONS.get(action);
      if (!ok)
        this.happen(kind ? `failed ${kind}` : "other failed operations", `${action} of ${resource} fails on ${name}`);
      else if (kind)
        this.happen(kind, action === "notify" ? undefined : `${action} of ${resource} is done on ${name}: ${why}`);
      if (why === "quorum was lost") this.happen(`${kind} for lack of quorum`);
    }
  }

  /** The cluster as it was founded, and then what happened, in seconds. */
  describe(): string {
    const lines = this.timeline.map(({ at, what }) => `${(at / 1000).toFixed(3).padStart(9)}  ${what}`);
    const { configuration, witnesses, ownsStore } = this.#setting;
    const cast = `# witnesses: ${witnesses.join(", ") || "none"}; the store is ${ownsStore ? "on the nodes" : "apart"}`;
    return [cast, printCrm(configuration), ...lines].join("\n");
  }
}
