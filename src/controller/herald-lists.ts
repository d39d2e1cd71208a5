// The `notify_*` variables, which tell an agent what its clone was like and what becomes of it.
import { primitiveIdOf } from "../cib/resources.ts";
import { type Copy, type Deed, PHASES, type Place } from "../scheduler/notifications.ts";
import type { Clone } from "../scheduler/state.ts";

type Variables = Record<string, string>;

/**
 * One way of a clone through its phases. Agents work out the present from the state at its outset and from what
 * changes on the way, so all its notifications count from the same outset.
 */
export class Passage {
  readonly #clone: Clone;
  readonly #outset: readonly Copy[];
  readonly #done: Deed[] = [];
  /** The scheduler may number an anonymous clone's instances anew in each plan. Here each node keeps its number. */
  readonly #numbers = new Map<string, number>();

  constructor(clone: Clone, outset: readonly Copy[]) {
    this.#clone = clone;
    this.#outset = outset;
    for (const copy of outset) this.numberOf(copy);
  }

  note(deeds: readonly Deed[]): void {
    this.#done.push(...deeds);
  }

  /** `leaving` are the nodes whose numbers are free to be taken over. */
  numberOf({ node, number }: Place, leaving: readonly string[] = []): number {
    if (this.#clone.settings.globallyUnique) return number;
    let chosen = this.#numbers.get(node);
    if (chosen === undefined) {
      const taken = new Set([...this.#numbers].flatMap(([other, its]) => (leaving.includes(other) ? [] : its)));
      chosen = taken.has(number) ? 0 : number;
      while (taken.has(chosen)) chosen++;
      this.#numbers.set(node, chosen);
    }
    return chosen;
  }

  /** `nodes` are all members of the cluster, with whether each is online. */
  lists(ahead: readonly Deed[], nodes: ReadonlyMap<string, boolean>): Variables {
    const deeds = [...this.#done, ...ahead];
    const leaving = deeds.filter(({ phase }) => phase === "stop").map(({ node }) => node);
    const nameOf = (place: Place): string => `${primitiveIdOf(place.lane)}:${this.numberOf(place, leaving)}`;
    const withRoles = this.#clone.settings.promotable ? this.#outset : [];
    const [promoted, unpromoted] = [withRoles.filter((c) => c.promoted), withRoles.filter((c) => !c.promoted)];
    const groups: Record<string, readonly Place[]> = {
      ...Object.fromEntries(PHASES.map((phase) => [phase, deeds.filter((deed) => deed.phase === phase)])),
      ...{ active: this.#outset, promoted, unpromoted, master: promoted, slave: unpromoted },
    };

    const variables: Variables = {};
    for (const [group, places] of Object.entries(groups)) {
      const named = places.map((place) => ({ name: nameOf(place), node: place.node })).sort(byName);
      variables[`notify_${group}_resource`] = list(named.map(({ name }) => name));
      variables[`notify_${group}_uname`] = list(named.map(({ node }) => node));
    }
    const active = new Set(this.#outset.map(nameOf));
    const all = this.#clone.replicas.flatMap(({ members }) => members.map(({ id }) => id));
    variables.notify_inactive_resource = list(all.filter((name) => !active.has(name)));
    variables.notify_all_uname = list([...nodes.keys()]);
    variables.notify_available_uname = list([...nodes].flatMap(([name, isOnline]) => (isOnline ? name : [])));
    return variables;
  }
}

function byName(a: { name: string }, b: { name: string }): number {
  return Number(a.name > b.name) - Number(a.name < b.name);
}

/** Agents compare an empty list with one blank. */
function list(words: readonly string[]): string {
  return words.join(" ") || " ";
}
