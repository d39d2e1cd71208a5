// Carries out the drains of the ledger, oldest first, so that each counts what the others have let go.
import type { Drain, DrainOverview } from "../../cluster/drains.ts";
import type { Happening } from "../../cluster/history.ts";
import { type Ledger, memberOf } from "../../cluster/ledger.ts";
import { order } from "../dispatch.ts";
import type { Situation } from "../situation.ts";
import { Escort, failuresBehind } from "./escort.ts";
import { type Scene, sceneOf } from "./scene.ts";
import { isCordoned, withDrainAs } from "./wishes.ts";

export class Drainer {
  /** By the id of a drain under way, and its node. */
  readonly #escorts = new Map<string, Escort>();

  wakeAt(now: number): number {
    let earliest = Infinity;
    for (const escort of this.#escorts.values()) earliest = Math.min(earliest, escort.wakeAt(now));
    return earliest;
  }

  /** It judges by the situation, so it must come before whatever changes the draft's configuration or drains. */
  amend(first: Ledger, situation: Situation): Ledger {
    if (!first.drains) return first;
    const going = first.drains.filter(({ outcome }) => !outcome);
    for (const key of this.#escorts.keys()) if (!going.some((drain) => keyOf(drain) === key)) this.#escorts.delete(key);
    // Once this write has changed what a member counts as, all is looked at again.
    if (first.members !== situation.ledger.members) return withoutRemoved(first, situation.ledger);

    let [draft, scene] = [first, sceneOf(situation)];
    for (const drain of going) {
      const turn = isCordoned(scene.stored, drain.node)
        ? this.#escortOf(drain, scene).advance(drain, scene)
        : { drain: cancelled(drain, `An edit has uncordoned ${drain.node}. Drain it again.`), scene };
      if (turn.drain !== drain) draft = withDrainAs(draft, turn.drain);
      scene = turn.scene;
    }
    return draft;
  }

  /** Has the failures forgotten that keep a resource from leaving or arriving. Says whether it gave any order. */
  retry(situation: Situation): boolean {
    let ordered = false;
    for (const drain of situation.ledger.drains ?? []) {
      const due = drain.outcome ? [] : (this.#escorts.get(keyOf(drain))?.takeRetries(drain) ?? []);
      const failures = due.flatMap((resource) => failuresBehind(sceneOf(situation), drain, resource));
      for (const { lane, node } of new Map(failures.map((each) => [`${each.node} ${each.lane}`, each])).values()) {
        const member = situation.members.find(({ name, state }) => name === node && state === "online");
        if (!member) continue;
        order(member, situation, { action: "cleanup", resource: lane, why: `the drain of ${drain.node} tries again` });
        ordered = true;
      }
    }
    return ordered;
  }

  overviews(situation: Situation): DrainOverview[] | undefined {
    return situation.ledger.drains?.map((drain) => {
      const { id, node, who, at, options, outcome } = drain;
      const scene = sceneOf(situation);
      const departures = outcome ? (drain.departures ?? []) : this.#escortOf(drain, scene).departures(drain, scene);
      return { id, node, who, at, options, outcome, departures };
    });
  }

  #escortOf(drain: Drain, scene: Scene): Escort {
    const escort = this.#escorts.get(keyOf(drain)) ?? new Escort(drain, scene);
    this.#escorts.set(keyOf(drain), escort);
    return escort;
  }
}

export function changesOfDrains(before: Ledger, after: Ledger): Happening[] {
  if (before.drains === after.drains) return [];
  return (after.drains ?? []).flatMap((drain) => {
    const { node: member, who, evictions, outcome } = drain;
    const old = before.drains?.find((each) => keyOf(each) === keyOf(drain));
    const entry = (state: Extract<Happening, { type: "drain" }>["state"], why: string): Happening => ({
      type: "drain",
      member,
      state,
      why,
    });
    return [
      ...(old ? [] : [entry("begun", `${who} asked for it`)]),
      ...evictions
        .slice(old?.evictions.length)
        .map(({ resources, forced }) => entry(forced ? "forcing" : "evicting", resources.join(", "))),
      ...(outcome && !old?.outcome
        ? [entry(outcome.type, outcome.reasons.join(" ") || "all that was to leave has left")]
        : []),
    ];
  });
}

function keyOf({ id, node }: Drain): string {
  return `${node} ${id}`;
}

function cancelled(drain: Drain, reason: string): Drain {
  return { ...drain, outcome: { type: "cancelled", reasons: [reason] } };
}

/** One that was under way is kept until the next drain begins, as a client may be waiting for its outcome. */
function withoutRemoved(draft: Ledger, committed: Ledger): Ledger {
  const isRemoved = ({ node }: Drain): boolean => memberOf(committed, node) !== undefined && !memberOf(draft, node);
  if (!draft.drains?.some(isRemoved)) return draft;
  const drains = draft.drains.flatMap((drain) => {
    if (!isRemoved(drain)) return drain;
    return drain.outcome ? [] : cancelled(drain, `${drain.node} has left the cluster.`);
  });
  return { ...draft, drains: drains.length > 0 ? drains : undefined };
}
