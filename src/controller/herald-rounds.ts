// The notifications of one clone. Each phase is a round: `pre` notifications, the actions, `post` notifications.
import type { Action } from "../scheduler/plan.ts";
import { type Audience, type Copy, type Deed, impliedDeeds, PHASES, type Phase } from "../scheduler/notifications.ts";
import { takesOrders } from "../scheduler/state.ts";
import { rootsOf } from "./front.ts";
import { Passage } from "./herald-lists.ts";
import type { Situation } from "./situation.ts";

export type Meta = Readonly<Record<string, string>>;

export interface Notice {
  readonly resource: string;
  readonly node: string;
  readonly why: string;
  readonly meta: Meta;
}

/** What the rounds of one clone need to know of the plan as a whole. */
export interface Outlook {
  /** Whether only the action's own clone could keep it from being ordered now. */
  readonly isDue: (action: Action) => boolean;
  /** Whether it cannot be ordered before some round has ended. */
  readonly isStalled: (action: Action) => boolean;
}

interface Round {
  readonly phase: Phase;
  readonly passage: Passage;
  readonly lists: Meta;
  stage: "pre" | "acting" | "post";
  /** The deeds that were announced and are yet to be ordered, by key. */
  readonly announced: Map<string, Deed>;
  /** The deeds that were ordered, or that a fence did. */
  readonly begun: Deed[];
  /** What came after its deeds. A plan no longer shows that once they have ended. */
  readonly followers: Set<string>;
}

export class Rounds {
  #situation: Situation;
  #audience: Audience;
  #round: Round | undefined;
  /** The round before, for as long as more deeds follow it without a pause. */
  #last: Round | undefined;
  /** The copies that ended with their node, and what is yet to be told of that. */
  #fallen: readonly Copy[] = [];
  #untold: readonly Deed[] = [];
  #afterFences = new Set<string>();

  constructor(audience: Audience, situation: Situation) {
    this.#audience = audience;
    this.#situation = situation;
  }

  /** Its round ends only when its actions do. */
  get isActing(): boolean {
    return this.#round?.stage === "acting";
  }

  observe(audience: Audience, situation: Situation): void {
    const present = situation.status.nodes.filter(({ state }) => state !== "offline").map(({ name }) => name);
    const fallen = this.#audience.copies.filter(({ node }) => !present.includes(node));
    this.#fallen = [...this.#fallen, ...fallen];
    this.#untold = [...this.#untold, ...fallen.flatMap(impliedDeeds)];
    [this.#audience, this.#situation] = [audience, situation];

    const doomed = new Set(audience.copies.filter((copy) => copy.doomed).map(({ node }) => node));
    const fences = situation.plan.actions.filter(({ action, node = "" }) => action === "fence" && doomed.has(node));
    // Most that follows a fence has nothing to do with this clone. A stop or a demote does so only by a constraint.
    for (const action of rootsOf(situation.plan.actions, fences).keys()) {
      if (action.action === "stop" || action.action === "demote") this.#afterFences.add(kindOf(action));
    }
    if (doomed.size === 0 && this.#untold.length === 0) this.#afterFences.clear();
    this.#noteFollowers();
  }

  /** Whether an action, of whatever resource, has to wait for the end of this round. */
  precedes(action: Action): boolean {
    if (this.#announcementOf(action)) return false;
    return this.#round?.followers.has(kindOf(action)) === true;
  }

  /** Whether one of the clone's own deeds may be ordered. */
  admits(action: Action): boolean {
    return this.isActing && this.#announcementOf(action) !== undefined;
  }

  /** Notes that a deed that it admits is being ordered, and gives what its agent is to be told. */
  begin(action: Action): Meta | undefined {
    const [round, deed] = [this.#round, this.#announcementOf(action)];
    if (!round || !deed) return undefined;
    round.announced.delete(keyOf(deed));
    round.begun.push(deed);
    return { ...round.lists, clone: String(round.passage.numberOf(deed)) };
  }

  /** Moves on by one stage, and gives the notifications to order for it. Undefined if it has to wait. */
  step({ isDue, isStalled }: Outlook): Notice[] | undefined {
    const round = this.#round;
    if (!round) return this.#open(isDue);
    if (round.stage === "acting") {
      const awaits = (action: Action): boolean =>
        action.inFlight ? action.action === round.phase : this.admits(action) && !isStalled(action);
      return this.#audience.deeds.some(({ action }) => awaits(action)) ? undefined : this.#close(round);
    }
    if (this.#isNotifying()) return undefined;
    if (round.stage === "pre") round.stage = "acting";
    else [this.#last, this.#round] = [round, undefined];
    return [];
  }

  #open(isDue: Outlook["isDue"]): Notice[] | undefined {
    const { clone, copies, deeds } = this.#audience;
    const due = this.#untold.length > 0 ? this.#untold : deeds.filter(({ action }) => isDue(action));
    const phase = PHASES.find((each) => due.some((deed) => deed.phase === each));
    if (!phase) {
      if (deeds.length === 0) this.#last = undefined;
      return undefined;
    }
    const last = this.#last;
    const goesOn = last && PHASES.indexOf(last.phase) < PHASES.indexOf(phase);
    const passage = goesOn ? last.passage : new Passage(clone, [...copies, ...this.#fallen]);
    const lists = passage.lists([...this.#untold, ...this.#deedsFrom(PHASES.indexOf(phase))], this.#nodes());

    const implied = this.#untold.filter((deed) => deed.phase === phase);
    const planned = deeds.filter((deed) => deed.phase === phase && (deed.action.inFlight ?? implied.length === 0));
    const announced = new Map(planned.filter(({ action }) => !action.inFlight).map((deed) => [keyOf(deed), deed]));
    const begun = [...implied, ...planned.filter(({ action }) => action.inFlight)];
    const followers = new Set(implied.length > 0 ? this.#afterFences : []);
    this.#untold = this.#untold.filter((deed) => deed.phase !== phase);
    if (this.#untold.length === 0) this.#fallen = [];
    this.#round = { phase, passage, lists, stage: "pre", announced, begun, followers };
    this.#noteFollowers();
    // What is in flight was announced by an earlier controller, or cannot be any more.
    return announced.size + implied.length > 0 ? this.#notices(this.#round, "pre", lists) : [];
  }

  #close(round: Round): Notice[] {
    round.stage = "post";
    round.announced.clear();
    if (round.begun.length === 0) return [];
    round.passage.note(round.begun);
    const ahead = [...this.#untold, ...this.#deedsFrom(PHASES.indexOf(round.phase) + 1)];
    return this.#notices(round, "post", round.passage.lists(ahead, this.#nodes()));
  }

  #notices({ phase, passage }: Round, type: "pre" | "post", lists: Meta): Notice[] {
    const why = `${type}-${phase} of ${this.#audience.clone.id}`;
    const online = this.#nodes();
    return this.#audience.copies
      .filter(({ listens, node }) => listens && online.get(node))
      .map((copy) => {
        const meta = { ...lists, notify_type: type, notify_operation: phase, clone: String(passage.numberOf(copy)) };
        return { resource: copy.lane, node: copy.node, why, meta };
      });
  }

  #noteFollowers(): void {
    const round = this.#round;
    if (!round || round.stage === "post") return;
    const own = this.#audience.deeds.filter(({ phase }) => phase === round.phase).map(({ action }) => action);
    for (const [action, root] of rootsOf(this.#situation.plan.actions, own)) {
      if (action !== root) round.followers.add(kindOf(action));
    }
  }

  #announcementOf({ action, resource: lane = "", node = "" }: Action): Deed | undefined {
    return action === this.#round?.phase ? this.#round.announced.get(keyOf({ lane, node })) : undefined;
  }

  #deedsFrom(phaseIndex: number): Deed[] {
    return this.#audience.deeds.filter(({ phase }) => PHASES.indexOf(phase) >= phaseIndex);
  }

  #isNotifying(): boolean {
    const sightings = this.#audience.clone.replicas.flatMap(({ members }) => members.flatMap((m) => m.sightings));
    return sightings.some(({ node, record }) => takesOrders(node) && record.pending.includes("notify"));
  }

  #nodes(): Map<string, boolean> {
    const workers = this.#situation.members.filter(({ witness }) => !witness);
    return new Map(workers.map(({ name, state }) => [name, state === "online"]));
  }
}

function keyOf({ lane, node }: Pick<Deed, "lane" | "node">): string {
  return `${lane} ${node}`;
}

/** Without the node, which a later plan may choose anew. */
function kindOf({ action, resource = "" }: Action): string {
  return `${action} ${resource}`;
}
