// Sees one drain through. What it remembers is only times, and answers that it could work out again.
import type { Departure, Drain, DrainOutcome } from "../../cluster/drains.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import { asDeparture, isOnItsWay, isPending, leftoversOf, type Passage, passagesOf } from "./departures.ts";
import { type Forecast, forecastOf, type Party } from "./forecast.ts";
import { type Admission, admit, type Line, shortlist } from "./gate.ts";
import { whyGivenUp, whyLate, whyLeftOver, whyPending, whyUnheard } from "./reasons.ts";
import { isUndecided, type Scene, supposeEvicted } from "./scene.ts";
import { Stopwatch } from "./stopwatch.ts";
import { baggageOf, hasOwnVolume } from "./volumes.ts";

export interface Turn {
  /** The same object, unless there is something to write. */
  readonly drain: Drain;
  /** With the evictions of this turn, which the next drain must count. */
  readonly scene: Scene;
}

export class Escort {
  readonly #stopwatch: Stopwatch;
  #forecast: Forecast;
  /** Undefined for one that was made before every node had reported, in which nothing seems to have a place to go. */
  #forecastFor: Schedule | undefined;
  /** The plan on which it last found that nobody could go. */
  #refusedFor: Schedule | undefined;
  #holdups: Admission["holdups"] = new Map();
  #retriesOrdered: number;

  constructor(drain: Drain, scene: Scene) {
    this.#stopwatch = new Stopwatch(drain, scene.time.now);
    this.#forecast = forecastOf(scene, drain);
    if (isUndecided(scene, drain.node)) this.#forecast = { ...this.#forecast, staying: new Map() };
    else this.#forecastFor = scene.plan;
    this.#retriesOrdered = drain.retried?.length ?? 0;
  }

  wakeAt(now: number): number {
    return this.#stopwatch.wakeAt(now);
  }

  departures(drain: Drain, scene: Scene): Departure[] {
    return this.#passages(drain, scene).map(asDeparture);
  }

  /** The resources whose retry has been committed since it was last asked. */
  takeRetries({ retried = [] }: Drain): readonly string[] {
    const due = retried.slice(this.#retriesOrdered);
    this.#retriesOrdered = retried.length;
    return due;
  }

  advance(drain: Drain, scene: Scene): Turn {
    const { now } = scene.time;
    const turn = this.#decide(drain, scene);
    if (turn.drain === drain && !this.#stopwatch.isCheckpointDue(now)) return turn;
    return { ...turn, drain: { ...turn.drain, spentMs: this.#stopwatch.checkpoint(now) } };
  }

  #decide(drain: Drain, scene: Scene): Turn {
    const { now } = scene.time;
    const isDecided = !isUndecided(scene, drain.node);
    const isForcing = drain.options.force && now >= this.#stopwatch.timeoutAt;
    let passages = this.#passages(drain, scene);
    const isOutdated = isDecided && this.#forecastFor !== scene.plan;
    if (isOutdated && (!this.#forecastFor || isForcing || this.#mayGoOn(drain, scene, passages))) {
      [this.#forecast, this.#forecastFor] = [forecastOf(scene, drain), scene.plan];
      passages = this.#passages(drain, scene);
    }
    this.#stopwatch.follow(passages, (id) => hasOwnVolume(scene.stored, id), now);

    const outcome =
      (isDecided ? this.#verdict(drain, scene, passages) : undefined) ?? this.#timeout(drain, scene, passages);
    if (outcome) return { drain: { ...drain, outcome, departures: passages.map(asDeparture) }, scene };
    if (!isDecided) return { drain, scene };
    const retrying = passages.filter((each) => this.#isDueForRetry(each, drain, scene)).map(({ resource }) => resource);
    for (const resource of retrying) this.#stopwatch.noteRetry(resource);
    const next = retrying.length > 0 ? { ...drain, retried: [...(drain.retried ?? []), ...retrying] } : drain;
    return this.#evict(next, scene, passages, isForcing);
  }

  #passages(drain: Drain, scene: Scene): Passage[] {
    return passagesOf(scene, drain, this.#forecast).map((each) =>
      each.step === "queued" ? { ...each, why: this.#holdups.get(each.resource) } : each,
    );
  }

  #line(drain: Drain, departures: readonly Departure[]): Line {
    const queued = new Set(departures.filter(({ step }) => step === "queued").map(({ resource }) => resource));
    const parties = this.#forecast.parties.filter(({ resources }) => resources.some((id) => queued.has(id)));
    return { ...drain, parties, departures };
  }

  /** A forecast costs a plan, so the last one serves for as long as all that is left must wait anyway. */
  #mayGoOn(drain: Drain, scene: Scene, passages: readonly Passage[]): boolean {
    if (!passages.some(isOnItsWay)) return true;
    const { admitted, holdups } = shortlist(scene, this.#line(drain, passages));
    this.#holdups = holdups;
    return admitted.length > 0;
  }

  #evict(drain: Drain, scene: Scene, passages: readonly Passage[], isForcing: boolean): Turn {
    if (this.#forecastFor !== scene.plan || this.#forecast.obstacles.length > 0) return { drain, scene };
    const line = this.#line(drain, passages);
    if (isForcing) {
      const resources = line.parties.flatMap((party) => party.resources);
      return {
        drain: withEvictions(drain, line.parties, scene, true),
        scene: supposeEvicted(scene, drain.node, resources),
      };
    }
    if (this.#refusedFor === scene.plan) return { drain, scene };
    const admission = admit(scene, line);
    this.#holdups = admission.holdups;
    if (admission.admitted.length === 0) this.#refusedFor = scene.plan;
    return { drain: withEvictions(drain, admission.admitted, scene), scene: admission.scene };
  }

  #verdict(drain: Drain, scene: Scene, passages: readonly Passage[]): DrainOutcome | undefined {
    // A release that has failed gets its whole timeout, in which the operator may mend it.
    const lost = passages.filter(
      (each) =>
        each.step !== "releasing" &&
        this.#stopwatch.hasRunOut(each.resource, "stuck", scene.time.now) &&
        !this.#isDueForRetry(each, drain, scene),
    );
    if (lost.length > 0)
      return { type: "failed", reasons: lost.map((each) => whyGivenUp(each, drain.node, retriesOf(drain, each))) };
    if (passages.some(isOnItsWay)) return undefined;
    const { obstacles } = this.#forecast;
    // Whatever the cluster is still doing may remove an obstacle.
    if (obstacles.length > 0) return scene.plan.actions.length > 0 ? undefined : { type: "failed", reasons: obstacles };
    const isDone = !passages.some(isPending) && leftoversOf(scene, drain, passages).length === 0;
    return isDone ? { type: "done", reasons: [] } : undefined;
  }

  #timeout(drain: Drain, scene: Scene, passages: readonly Passage[]): DrainOutcome | undefined {
    const { node } = drain;
    const { now } = scene.time;
    const isLate = ({ resource }: Passage): boolean =>
      this.#stopwatch.hasRunOut(resource, "releasing", now) || this.#stopwatch.hasRunOut(resource, "starting", now);
    if (now < this.#stopwatch.endAt && !passages.some(isLate)) return undefined;
    const isHeard = scene.status.nodes.some(
      ({ name, state }) => name === node && state !== "lost" && state !== "pending",
    );
    const reasons = [
      ...(isHeard ? [] : [whyUnheard(node)]),
      ...passages.filter(isPending).map((each) => (isLate(each) ? whyLate(each, drain) : whyPending(each, node))),
      ...leftoversOf(scene, drain, passages).map((id) => whyLeftOver(id, node)),
      ...this.#forecast.obstacles,
    ];
    return {
      type: "timed-out",
      reasons: reasons.length > 0 ? reasons : ["Some nodes have yet to report. Drain again."],
    };
  }

  #isDueForRetry(passage: Passage, drain: Drain, scene: Scene): boolean {
    const { resource } = passage;
    return (
      this.#stopwatch.hasRunOut(resource, "stuck", scene.time.now) &&
      retriesOf(drain, passage) < drain.options.retries &&
      failuresBehind(scene, drain, resource).length > 0
    );
  }
}

/** The lanes whose failures a retry must forget: the resource's, its party's, and those of their volumes. */
export function failuresBehind(scene: Scene, drain: Drain, resource: string): { lane: string; node: string }[] {
  const party = drain.evictions.find(({ resources }) => resources.includes(resource))?.resources ?? [resource];
  const ids = party.flatMap((id) => [id, ...baggageOf(scene.stored, id).flatMap(({ parts }) => parts)]);
  const lanes = new Set(ids.flatMap((id) => scene.plan.cluster.instancesOf(id).map(({ lane }) => lane)));
  return scene.status.nodes.flatMap(({ name: node, state, instances }) =>
    instances
      .filter((record) => state === "online" && lanes.has(record.resource) && record.failures.length > 0)
      .map((record) => ({ lane: record.resource, node })),
  );
}

function retriesOf({ retried = [] }: Drain, { resource }: Departure): number {
  return retried.filter((id) => id === resource).length;
}

function withEvictions(drain: Drain, parties: readonly Party[], { time }: Scene, forced?: true): Drain {
  if (parties.length === 0) return drain;
  const evictions = parties.map(({ resources }) => ({ resources, at: time.wall, forced }));
  return { ...drain, evictions: [...drain.evictions, ...evictions] };
}
