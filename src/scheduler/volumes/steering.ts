// What a consumer or a chore thinks of each node before anything is placed, so that its primaries can hear it.
import { findItem } from "../../cib/inventory/lookup.ts";
import { readVolumePartId } from "../../cib/inventory/names.ts";
import { volumesHeldBy } from "../../cib/inventory/parts.ts";
import { matches } from "../../cib/inventory/selectors.ts";
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { INFINITY } from "../../cib/values.ts";
import { type Instance, isFixed, type Node } from "../state.ts";
import type { VolumeScore } from "./reasons.ts";
import type { Rig } from "./rigs.ts";
import { bestOf, type Stock } from "./stock.ts";
import { canProvision, seatOf, type Tenancy, type Tenant } from "./tenants.ts";

interface Context extends Tenancy {
  readonly stock: Stock;
  readonly rigs: ReadonlyMap<string, Rig>;
}

/** Of the bans on one node, the first is the one that is told. */
const RULES: readonly ((context: Context, tenant: Tenant) => void)[] = [
  requireClaims,
  stayWithVolumes,
  requireLabels,
  requireOffers,
  heedParts,
  keepSeat,
];

export function steer(context: Context): void {
  for (const tenant of context.tenants.values()) {
    for (const rule of RULES) rule(context, tenant);
    tenant.instance.ownTotals = tenant.instance.scores.totals.slice();
  }
  for (const instance of context.cluster.instances) steerChore(context, instance);
  for (const [volume, rig] of context.rigs) confineParts(context, volume, rig);
}

function requireClaims(_: Context, { instance: { scores }, missing, requests }: Tenant): void {
  for (const claim of missing) scores.banAllBut([], { kind: "claim-missing", claim });
  for (const { key: claim, isBound, isLate, binding } of requests)
    if (!isBound && !isLate && !binding) scores.banAllBut([], { kind: "claim-pending", claim });
}

function stayWithVolumes(context: Context, { instance, requests, settledOn }: Tenant): void {
  const held = volumesHeldBy(settledOn && instance.records[settledOn.index]?.parameters);
  for (const { volume } of requests) {
    if (!volume?.nodeAffinity) continue;
    const nodes = context.terrain.within(volume.nodeAffinity);
    const spared = settledOn && held.includes(volume.name) ? [...nodes, settledOn] : nodes;
    instance.scores.banAllBut(spared, elsewhere(volume, nodes));
  }
}

export function elsewhere({ name: volume }: Volume, nodes: readonly Node[]): VolumeScore {
  const stranded =
    nodes.length > 0 && nodes.every(({ status }) => status.state === "offline" || status.state === "lost");
  return { kind: "volume-elsewhere", volume, nodes: nodes.map(({ name }) => name), stranded };
}

function requireLabels({ terrain }: Context, { instance: { scores }, pod, settledOn }: Tenant): void {
  if (!pod) return;
  const { nodeName: named, nodeAffinity, nodeSelector } = pod.spec;
  if (named !== undefined) {
    const node = terrain.named(named);
    scores.banAllBut(node ? [node] : [], { kind: "node-name", named });
  }
  if (!nodeAffinity && Object.keys(nodeSelector).length === 0) return;
  for (const node of terrain.nodes) {
    for (const requirement of node === settledOn ? [] : terrain.unmetOn(node, pod.spec))
      scores.ban(node, { kind: "label-missing", requirement, node: node.name });
  }
}

function requireOffers(context: Context, { instance: { scores }, requests }: Tenant): void {
  for (const request of requests) {
    for (const node of request.isLate ? scores.nodes : []) {
      if (canProvision(context, request, node) || bestOf(context.stock.optionsFor(request.claim, node))) continue;
      scores.ban(node, { kind: "no-volume", claim: request.key, node: node.name });
    }
  }
}

/** Where a part may not run, nor may its consumer. Where it runs already wins a tie, or the two would chase each other. */
function heedParts({ rigs }: Context, { instance, requests }: Tenant): void {
  const { scores } = instance;
  for (const { key: claim, volume, sharing } of requests) {
    const { parts = [], holders = [] } = (volume && rigs.get(volume.name)) ?? {};
    for (const part of parts) {
      for (const { node, score, source } of part.scores.contributions) {
        if (score < 0 && part.scores.of(node) < 0 && scores.of(node) > -INFINITY)
          scores.ban(node, { kind: "part-banned", part: part.id, cause: source });
      }
      if (!isFixed(part) || part.copies.length === 0) continue;
      const nodes = part.copies.map(({ node }) => node);
      scores.banAllBut(nodes, { kind: "volume-held", part: part.id, nodes: nodes.map(({ name }) => name) });
    }
    for (const { node, stopping } of parts[0]?.copies ?? [])
      if (!stopping) scores.add(node, 1, { kind: "volume-ready" });
    const user =
      sharing === "none" && holders.find((holder) => holder.instance !== instance && isFixed(holder.instance));
    if (user) scores.banAllBut([], { kind: "claim-taken", claim, user: user.instance.id });
  }
}

/** A pod sticks to its seat as it would to a node that it ran on. Its preferences count only while it needs a new one. */
function keepSeat(context: Context, tenant: Tenant): void {
  const { instance, pod, requests, settledOn } = tenant;
  const { scores, resource, home } = instance;
  // If it stopped for a better node, it could not start again.
  if (settledOn && requests.some(({ claim }) => claim.deleting)) scores.add(settledOn, INFINITY, { kind: "seat" });
  if (!pod) return;
  const seat = seatOf(context, tenant);
  const stickiness = resource?.settings.stickiness ?? 0;
  if (seat && (seat !== home || stickiness <= 0)) scores.add(seat, Math.max(1, stickiness), { kind: "seat" });
  if (seat && scores.of(seat) >= 0) return;
  for (const { weight, selector } of pod.spec.preferredNodes) {
    for (const node of scores.candidates())
      if (matches(selector, context.terrain.labelsOf(node))) scores.add(node, weight, { kind: "preferred-node" });
  }
}

function steerChore({ inventory, terrain }: Context, instance: Instance): void {
  const named = readVolumePartId(instance.id);
  if (named?.part !== "create" && named?.part !== "delete") return;
  const { scores, home } = instance;
  const volume = findItem(inventory, "volumes", named.volume);
  const nodes = terrain.within(volume?.nodeAffinity);
  if (volume?.nodeAffinity) scores.banAllBut(nodes, elsewhere(volume, nodes));
  if (home) scores.add(home, 1, { kind: "stickiness" });
  for (const node of scores.nodes) {
    if (node.cordon && node !== home && scores.candidates().some(({ cordon }) => !cordon))
      scores.ban(node, node.cordon);
  }
  instance.ownTotals = scores.totals.slice();
}

/** They follow no consumer that is stuck out of the volume's reach: the same path there is another disk. */
function confineParts({ inventory, terrain }: Context, name: string, { parts }: Rig): void {
  const volume = findItem(inventory, "volumes", name);
  if (!volume?.nodeAffinity) return;
  const nodes = terrain.within(volume.nodeAffinity);
  for (const { scores, copies } of parts) {
    const spared = copies.flatMap(({ node, failed }) => (failed ? [] : node));
    scores.banAllBut([...nodes, ...spared], elsewhere(volume, nodes));
  }
}
