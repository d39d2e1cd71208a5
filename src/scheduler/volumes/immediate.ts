// Binds the claims that do not wait for a consumer's node, and marks those that do.
import { provisionsLocally } from "../../cib/inventory/provisioners.ts";
import type { Node } from "../state.ts";
import { classOf, type Offer, reservedFor } from "./fit.ts";
import { bestOf, type Stock } from "./stock.ts";
import { bind, provision, type Request, type Tenancy } from "./tenants.ts";

export function bindAtOnce(tenancy: Tenancy, stock: Stock): void {
  const { inventory, terrain } = tenancy;
  const pending = [...tenancy.requests.values()].filter(({ isBound, claim }) => !isBound && !claim.deleting);
  // A claim and a volume that name each other's name go first, whatever the class's mode.
  for (const request of pending) {
    const volume = reservedFor(inventory, request.claim);
    if (!volume || !stock.isFree(volume)) continue;
    stock.take(volume);
    bind(request, volume);
  }
  let made = 0;
  for (const request of pending) {
    const { claim, maker, users } = request;
    if (request.binding || claim.volumeName !== undefined) continue;
    request.isLate = classOf(inventory, claim)?.bindingMode === "WaitForFirstConsumer";
    if (request.isLate) continue;
    const offer = smallestFor(tenancy, stock, request);
    if (offer) {
      stock.take(offer.volume);
      bind(request, offer.volume);
    } else if (maker && !provisionsLocally(maker)) {
      provision(request, maker, undefined);
    } else if (maker && users.length > 0) {
      request.isLate = true;
    } else if (maker) {
      const open = terrain.within(maker.allowedNodes).filter(({ closure, cordon }) => !closure && !cordon);
      if (open.length > 0) provision(request, maker, open[made++ % open.length]);
    }
  }
}

/** Of several that are equally small, one that its consumers can reach. */
function smallestFor({ terrain }: Tenancy, stock: Stock, { claim, users }: Request): Offer | undefined {
  const smallest = bestOf(stock.optionsFor(claim));
  if (!smallest?.volume.nodeAffinity || users.length === 0) return smallest;
  const suits = (node: Node): boolean =>
    users.every(
      ({ instance, pod }) =>
        instance.scores.of(node) >= 0 &&
        (!pod || ((pod.spec.nodeName ?? node.name) === node.name && terrain.unmetOn(node, pod.spec).length === 0)),
    );
  const reachable = terrain.nodes.filter(suits).flatMap((node) => bestOf(stock.optionsFor(claim, node)) ?? []);
  return reachable.filter(({ bytes }) => bytes === smallest.bytes).sort((a, b) => a.rank - b.rank)[0] ?? smallest;
}
