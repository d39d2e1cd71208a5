import type { Index, Notice, Slot, Slots, Vote } from "./messages.ts";
import { isNewer, NO_REVISION, type Revision } from "./revision.ts";

export type BoardEffect =
  | { readonly type: "post"; readonly notice: Notice }
  | { readonly type: "fetch"; readonly slots: readonly Slot[]; readonly revisions: Index };

/**
 * A node's copy of the store's slots. The store may lose, repeat, delay or roll back any message; the board only ever
 * moves forward, and puts back whatever of its own the store lacks.
 */
export class Board {
  readonly #wants: (slot: Slot) => boolean;
  readonly #newest = new Map<Slot, Notice>();
  readonly #votes = new Map<string, Vote>();
  readonly #own = new Set<Slot>();
  readonly #toPost = new Set<Slot>();
  #toFetch = new Map<Slot, Revision>();
  #serial = 0;
  #changes = 0;

  constructor(wants: (slot: Slot) => boolean) {
    this.#wants = wants;
  }

  /** Grows with every message, so that a reader can tell whether anything is new. */
  get changes(): number {
    return this.#changes;
  }

  /** Whatever is posted from now on has at least this serial. */
  get nextSerial(): number {
    return this.#serial + 1;
  }

  /** By node. A ledger that is out of date does not list all who vote. */
  get votes(): ReadonlyMap<string, Vote> {
    return this.#votes;
  }

  read<S extends Slot>(slot: S): Slots[S] | undefined {
    return this.#newest.get(slot)?.body as Slots[S] | undefined;
  }

  /** `era` is the writer's incarnation for a node's slots, and its term for the controller's. */
  post<S extends Slot>(slot: S, era: number, body: Slots[S]): void {
    if (!this.accept({ slot, revision: { era, serial: ++this.#serial }, body })) return;
    this.#own.add(slot);
    this.#toPost.add(slot);
  }

  accept(notice: Notice): boolean {
    if (!this.#isNews(notice.slot, notice.revision)) return false;
    this.#newest.set(notice.slot, notice);
    if (notice.slot.startsWith("vote/")) this.#votes.set(notice.slot.slice("vote/".length), notice.body as Vote);
    this.#own.delete(notice.slot);
    this.#changes++;
    return true;
  }

  /** The store holds this revision of a slot. */
  notice(slot: Slot, revision: Revision): void {
    if (!this.#wants(slot) || !this.#isNews(slot, revision)) return;
    if (isNewer(revision, this.#toFetch.get(slot) ?? NO_REVISION)) this.#toFetch.set(slot, revision);
  }

  /** Makes up for missed pushes, failed posts and a store that forgot. */
  compare(index: Index): void {
    for (const [slot, revision] of index) this.notice(slot, revision);
    for (const slot of this.#own) {
      if (isNewer(this.#revisionOf(slot), index.get(slot) ?? NO_REVISION)) this.#toPost.add(slot);
    }
  }

  drain(emit: (effect: BoardEffect) => void): void {
    if (this.#toPost.size > 0) {
      for (const slot of this.#toPost) {
        const notice = this.#newest.get(slot);
        if (notice) emit({ type: "post", notice });
      }
      this.#toPost.clear();
    }
    if (this.#toFetch.size > 0) {
      emit({ type: "fetch", slots: [...this.#toFetch.keys()], revisions: this.#toFetch });
      this.#toFetch = new Map();
    }
  }

  #isNews(slot: Slot, revision: Revision): boolean {
    return isNewer(revision, this.#revisionOf(slot));
  }

  #revisionOf(slot: Slot): Revision {
    return this.#newest.get(slot)?.revision ?? NO_REVISION;
  }
}
