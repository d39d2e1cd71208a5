/** The entries of `list` from an index on, the best first. Many takers may share one list. */
export interface Options<Thing> {
  readonly list: readonly Thing[];
  readonly from: number;
}

/** Gives each taker a thing of its own. Earlier takers change to others of their options if that makes room. */
export class Matching<Taker, Thing> {
  private readonly held = new Map<Taker, { thing: Thing; options: Options<Thing> }>();
  private readonly holders = new Map<Thing, Taker>();

  of(taker: Taker): Thing | undefined {
    return this.held.get(taker)?.thing;
  }

  /** False, with nothing changed, if no exchange leaves one for it. It searches breadth first for an augmenting path. */
  add(newcomer: Taker, options: Options<Thing>): boolean {
    const wantedBy = new Map<Thing, Claimant<Taker, Thing>>();
    const scannedFrom = new Map<readonly Thing[], number>();
    const queue: Claimant<Taker, Thing>[] = [{ taker: newcomer, options, thing: undefined }];
    for (const claimant of queue) {
      const { list, from } = claimant.options;
      const unseen = scannedFrom.get(list) ?? list.length;
      scannedFrom.set(list, Math.min(from, unseen));
      for (let index = from; index < unseen; index++) {
        const thing = list[index] as Thing;
        if (this.holders.has(thing)) continue;
        this.shift(thing, claimant, wantedBy);
        return true;
      }
      for (const thing of list.slice(from, unseen)) {
        const taker = this.holders.get(thing) as Taker;
        const holding = this.held.get(taker);
        if (!holding || wantedBy.has(thing)) continue;
        wantedBy.set(thing, claimant);
        queue.push({ taker, ...holding });
      }
    }
    return false;
  }

  release(taker: Taker): void {
    const holding = this.held.get(taker);
    if (holding) this.holders.delete(holding.thing);
    this.held.delete(taker);
  }

  /** The last in the path takes the free thing, and each hands what it had to the one before. */
  private shift(free: Thing, last: Claimant<Taker, Thing>, wantedBy: ReadonlyMap<Thing, Claimant<Taker, Thing>>): void {
    let thing = free;
    for (let claimant: typeof last | undefined = last; claimant; claimant = wantedBy.get(thing)) {
      this.held.set(claimant.taker, { thing, options: claimant.options });
      this.holders.set(thing, claimant.taker);
      if (claimant.thing === undefined) return;
      thing = claimant.thing;
    }
  }
}

interface Claimant<Taker, Thing> {
  readonly taker: Taker;
  readonly options: Options<Thing>;
  /** What it has now. */
  readonly thing: Thing | undefined;
}
