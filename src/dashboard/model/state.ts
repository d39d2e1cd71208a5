// What a resource or a node is doing, in a word. Each tone has a shape of its own, so colour never tells alone.
import { isMeantToRun } from "../../cluster/conditions.ts";
import type { InstanceOverview, NodeOverview, ResourceOverview } from "../../cluster/overview.ts";

export type Tone = "good" | "lead" | "follow" | "busy" | "idle" | "held" | "warn" | "unknown" | "bad";

export interface State {
  readonly label: string;
  readonly tone: Tone;
}

export function stateOfResource(resource: ResourceOverview): State {
  const { instances, waitingFor, blocked, managed, failures } = resource;
  if (instances.some(({ lost }) => lost)) return { label: "Unknown", tone: "unknown" };
  if (blocked !== undefined) return { label: "Blocked", tone: "bad" };
  if (instances.some(({ failed }) => failed)) return { label: "Failed", tone: "bad" };
  if (waitingFor.length > 0) return { label: "Changing", tone: "busy" };
  if (!managed) return { label: "Unmanaged", tone: "held" };
  if (instances.length > 0) {
    return lacksSomething(resource) ? { label: "Partial", tone: "warn" } : { label: "Running", tone: "good" };
  }
  if (!isMeantToRun(resource)) return { label: "Stopped", tone: "idle" };
  return { label: "Down", tone: failures.length > 0 ? "bad" : "warn" };
}

function lacksSomething({ instances, wanted = 1, promotable, reason }: ResourceOverview): boolean {
  if (reason === undefined) return false;
  return instances.length < wanted || (promotable === true && instances.every(({ role }) => role !== "Promoted"));
}

export function isTrouble({ tone }: State): boolean {
  return tone === "bad" || tone === "warn" || tone === "unknown";
}

const ROLE_TONES = { Started: "good", Promoted: "lead", Unpromoted: "follow" } as const;

function stateOfInstance({ role, failed, lost }: InstanceOverview): State {
  if (failed) return { label: "Failed", tone: "bad" };
  return lost ? { label: "Unknown", tone: "unknown" } : { label: role, tone: ROLE_TONES[role] };
}

const WORST_FIRST: readonly Tone[] = ["bad", "unknown", "lead", "follow", "good"];

/** Of a resource on one node. Several instances show as the one that matters most, and their number. */
export function stateOnNode({ instances, failures }: ResourceOverview, node: string): State | undefined {
  const states = instances.filter((instance) => instance.node === node).map(stateOfInstance);
  const [worst] = states.sort((one, other) => WORST_FIRST.indexOf(one.tone) - WORST_FIRST.indexOf(other.tone));
  if (worst) return states.length > 1 ? { ...worst, label: `${worst.label} ×${states.length}` } : worst;
  return failures.some((failure) => failure.node === node) ? { label: "Failed earlier", tone: "warn" } : undefined;
}

const NODE_TONES = {
  online: "good",
  standby: "held",
  maintenance: "held",
  pending: "busy",
  lost: "bad",
  offline: "idle",
} as const;

export function stateOfNode({ state, cordoned }: NodeOverview): State {
  return state === "online" && cordoned
    ? { label: "cordoned", tone: "held" }
    : { label: state, tone: NODE_TONES[state] };
}

export function isUp({ state }: NodeOverview): boolean {
  return state !== "lost" && state !== "offline";
}

export function traitsOfNode(node: NodeOverview, controller: string | null): string[] {
  const traits = [
    node.name === controller && "controller",
    node.witness && "witness",
    node.keepsStore && "keeps the store",
    node.watchdog && "watchdog",
    node.cordoned && node.state !== "online" && "cordoned",
    node.away && "left its resources running",
    node.departing && "leaving the cluster",
    node.condemned && "to be fenced",
  ];
  return traits.filter((trait) => typeof trait === "string");
}
