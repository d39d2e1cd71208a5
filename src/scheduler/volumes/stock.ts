// The volumes that are still free in one pass.
import type { Inventory } from "../../cib/inventory/schema.ts";
import type { Claim, Volume } from "../../cib/inventory/storage-schema.ts";
import type { Node } from "../state.ts";
import { type Offer, type Shelf, shelfOf } from "./fit.ts";
import type { Options } from "./matching.ts";
import type { Terrain } from "./terrain.ts";

/** What is left of a shelf: all of it, and the share of each node, or of several. */
interface Remainder {
  readonly all: Offer[];
  /** No offer is tied to nodes, so every share is all of it. */
  readonly isEverywhere: boolean;
  readonly shares: Map<Node | string, Offer[]>;
}

export class Stock {
  private readonly taken: Set<Volume>;
  private readonly remainders = new Map<Shelf, Remainder>();
  /** Where each volume has to be struck out once it is taken. */
  private readonly listings = new Map<Volume, { offer: Offer; lists: Offer[][] }>();

  constructor(
    private readonly inventory: Inventory,
    private readonly terrain: Terrain,
    taken: Iterable<Volume> = [],
  ) {
    this.taken = new Set(taken);
  }

  isFree(volume: Volume): boolean {
    return !this.taken.has(volume);
  }

  take(volume: Volume): void {
    this.taken.add(volume);
    const listing = this.listings.get(volume);
    if (!listing) return;
    const { offer, lists } = listing;
    const positionIn = (list: Offer[]): number => firstThat(list, ({ rank }) => rank >= offer.rank);
    for (const list of lists) list.splice(positionIn(list), 1);
    this.listings.delete(volume);
  }

  /** The free volumes that suit a claim, the smallest first. With a node, those that it can reach. */
  optionsFor(claim: Claim, node?: Node): Options<Offer> {
    return this.options(claim, node, ({ nodeAffinity }) => !node || this.terrain.admits(nodeAffinity, node));
  }

  /** Those that some of these nodes can reach, or every one. */
  optionsAmong(claim: Claim, quantifier: "some" | "every", nodes: readonly Node[]): Options<Offer> {
    if (nodes.length === 1) return this.optionsFor(claim, nodes[0]);
    const indexes = nodes.map(({ index }) => index).sort((a, b) => a - b);
    return this.options(claim, `${quantifier} ${indexes.join()}`, ({ nodeAffinity }) =>
      nodes[quantifier]((node) => this.terrain.admits(nodeAffinity, node)),
    );
  }

  private options(claim: Claim, key: Node | string | undefined, belongs: (volume: Volume) => boolean): Options<Offer> {
    const { shelf, bytes } = shelfOf(this.inventory, claim);
    const { all, isEverywhere, shares } = this.remainderOf(shelf);
    let list = key === undefined || isEverywhere ? all : shares.get(key);
    if (!list) shares.set(key ?? "", (list = this.list(all.filter(({ volume }) => belongs(volume)))));
    return { list, from: firstThat(list, (offer) => offer.bytes >= bytes) };
  }

  private remainderOf(shelf: Shelf): Remainder {
    let remainder = this.remainders.get(shelf);
    if (remainder) return remainder;
    const all = this.list(shelf.filter(({ volume }) => this.isFree(volume)));
    remainder = { all, isEverywhere: all.every(({ volume }) => !volume.nodeAffinity), shares: new Map() };
    this.remainders.set(shelf, remainder);
    return remainder;
  }

  private list(offers: Offer[]): Offer[] {
    for (const offer of offers) {
      if (!this.listings.get(offer.volume)?.lists.push(offers))
        this.listings.set(offer.volume, { offer, lists: [offers] });
    }
    return offers;
  }
}

export function bestOf({ list, from }: Options<Offer>): Offer | undefined {
  return list[from];
}

/** By bisection, so it must hold for all that follow too. */
function firstThat(offers: readonly Offer[], holds: (offer: Offer) => boolean): number {
  let [low, high] = [0, offers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const offer = offers[middle];
    if (offer && holds(offer)) high = middle;
    else low = middle + 1;
  }
  return low;
}
