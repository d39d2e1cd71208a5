// What a pass asks the controller to commit.

/** `claim` is a key. A volume that is to be provisioned is for `node`, if the choice of node came first. */
export type Binding =
  | { readonly claim: string; readonly volume: string }
  | { readonly claim: string; readonly provision: { readonly class: string; readonly node?: string } };

/** Only what differs from the inventory. It is decided as a whole, and so must be committed as a whole. */
export interface Seating {
  readonly bindings: readonly Binding[];
  /** The node of each pod, by its key. */
  readonly seats: ReadonlyMap<string, string>;
}

export const NO_SEATING: Seating = { bindings: [], seats: new Map() };
