// All that the cluster must not forget. It counts once a majority of its members have it on disk.
import type { Configuration } from "../cib/configuration.ts";
import type { Cut } from "../cib/fencing.ts";
import type { Dependency, InstanceStatus, NodeStatus, TicketState } from "../cib/status.ts";
import type { Drain } from "./drains.ts";
import { NO_REVISION, type Revision } from "./revision.ts";
import type { Unfencing } from "./unfencing.ts";
import type { WindowBook } from "./windows.ts";

export type VerdictCause = "silent" | "unresponsive" | "failure" | "request" | "leftovers";

export type Standing =
  | { readonly state: "up"; readonly incarnation: number }
  | { readonly state: "condemned"; readonly cause: VerdictCause; readonly cut?: Cut }
  /** It shut down, and left these running because they could not or were not to be stopped. */
  | { readonly state: "away"; readonly left: readonly InstanceStatus[] }
  | { readonly state: "down" };

/** Where other machines reach a node's servers. */
export interface Site {
  readonly host: string;
  readonly storePort: number;
  readonly sentinelPort: number;
}

export interface Seat {
  readonly name: string;
  /** Tells apart the machines that have borne this name. A later one has a higher number. */
  readonly life: number;
  /** It votes, runs nothing, and is always down. */
  readonly witness?: true;
  readonly site?: Site;
}

/** A node that has been given a seat, and becomes a member once its daemon is heard. */
export interface Applicant extends Seat {
  /** Names the one machine that asked. */
  readonly ticket: string;
}

/** What a node has armed its watchdog with. It keeps to these until it shuts down or reboots. */
export interface WatchdogTerms {
  readonly device: string;
  readonly timeoutMs: number;
  readonly quorumTimeoutMs: number;
}

export interface Member extends Seat {
  readonly standing: Standing;
  /** The stamp of the write that gave it this standing. It names an admission, or a verdict. */
  readonly since: Revision;
  readonly why: string;
  readonly timesUp: number;
  readonly timesDown: number;
  /** Present if it resets itself when it loses quorum. */
  readonly watchdog?: WatchdogTerms;
  /** It is to be removed as soon as it is down. */
  readonly departing?: true;
  readonly unfencing?: Unfencing;
  readonly locks?: NodeStatus["locks"];
}

/** One version of the configuration. */
export interface Edition {
  readonly version: number;
  readonly who: string;
  /** Wall clock, in milliseconds since 1970. */
  readonly at: number;
  readonly changes: readonly string[];
  readonly configuration: Configuration;
}

export interface Ledger {
  /** The term of the controller that wrote it, and a count of writes. */
  readonly stamp: Revision;
  /** In the order in which they joined. */
  readonly members: readonly Member[];
  readonly applicants: readonly Applicant[];
  /** The names of removed members. A volume may still bear their claim. */
  readonly former: readonly string[];
  /** The highest `life` given out so far. */
  readonly lives: number;
  readonly edition: Edition;
  readonly tickets?: readonly TicketState[];
  readonly drains?: readonly Drain[];
  readonly windows?: WindowBook;
  /** The latest requests that changed it, each with the version that it left, so that a repeat changes nothing. */
  readonly receipts: readonly { readonly id: string; readonly version: number }[];
  /** The ids of the latest requests that were refused, so that a copy which lands late is not granted. */
  readonly refusals?: readonly string[];
  /** Deleted primitives that some node may still run, and the dependencies that order their stops. */
  readonly removed: {
    readonly resources: readonly { readonly id: string; readonly agent: string }[];
    readonly dependencies: readonly Dependency[];
  };
}

export function foundingLedger(founders: readonly Omit<Seat, "life">[], edition: Edition): Ledger {
  return {
    stamp: NO_REVISION,
    members: founders.map((founder) => newMember({ ...founder, life: 0 }, NO_REVISION)),
    applicants: [],
    former: [],
    lives: 0,
    edition,
    receipts: [],
    removed: { resources: [], dependencies: [] },
  };
}

export function newMember({ name, life, witness, site }: Seat, since: Revision): Member {
  const why = witness ? "it is a witness" : "it has never been up";
  return { name, life, witness, site, standing: { state: "down" }, since, why, timesUp: 0, timesDown: 0 };
}

export function memberOf(ledger: Ledger, name: string): Member | undefined {
  return ledger.members.find((member) => member.name === name);
}

/** A condemned member with a watchdog gets no echo, so that its quorum ends even if it is healthy and unaware. */
export function isShunned(member: Member | undefined): boolean {
  return member?.watchdog !== undefined && member.standing.state === "condemned";
}

/** How many members can run resources. */
export function workerCount({ members }: Ledger): number {
  return members.filter(({ witness }) => !witness).length;
}

export function majorityOf(memberCount: number): number {
  return Math.floor(memberCount / 2) + 1;
}

export function isMajority(ledger: Ledger, counts: (member: Member) => boolean): boolean {
  return ledger.members.filter(counts).length >= majorityOf(ledger.members.length);
}

export function withMember(draft: Ledger, name: string, change: (member: Member) => Member): Ledger {
  return { ...draft, members: draft.members.map((member) => (member.name === name ? change(member) : member)) };
}

/** `draft` must already bear the stamp that it will be written under. */
export function withStanding(draft: Ledger, name: string, standing: Standing, why: string): Ledger {
  return withMember(draft, name, (member) => ({
    ...member,
    standing,
    since: draft.stamp,
    why,
    timesUp: member.timesUp + (standing.state === "up" ? 1 : 0),
    timesDown: member.timesDown + (standing.state === "down" ? 1 : 0),
    watchdog: standing.state === "condemned" ? member.watchdog : undefined,
    unfencing: unfencingUnder(standing, member.unfencing),
  }));
}

/** A fence may have cut a condemned member off even if nothing confirms it. Its warrant may still be in use. */
function unfencingUnder({ state }: Standing, unfencing: Unfencing | undefined): Unfencing | undefined {
  if (state === "down") return undefined;
  return unfencing && state === "condemned" ? { ...unfencing, devices: [] } : unfencing;
}
