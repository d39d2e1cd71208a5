// All that the cluster must not forget. It counts once a majority of its members have it on disk.
import type { Configuration } from "../cib/configuration.ts";
import type { Dependency, InstanceStatus } from "../cib/status.ts";
import { NO_REVISION, type Revision } from "./revision.ts";

export type VerdictCause = "silent" | "unresponsive" | "failure" | "request" | "leftovers";

export type Standing =
  | { readonly state: "up"; readonly incarnation: number }
  | { readonly state: "condemned"; readonly cause: VerdictCause }
  /** It shut down, and left these running because they could not or were not to be stopped. */
  | { readonly state: "away"; readonly left: readonly InstanceStatus[] }
  | { readonly state: "down" };

export interface Member {
  readonly name: string;
  readonly standing: Standing;
  /** The stamp of the write that gave it this standing. It names an admission, or a verdict. */
  readonly since: Revision;
  readonly why: string;
  readonly timesUp: number;
  readonly timesDown: number;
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
  readonly members: readonly Member[];
  readonly edition: Edition;
  /** The latest requests that changed it, each with the version that it left, so that a repeat changes nothing. */
  readonly receipts: readonly { readonly id: string; readonly version: number }[];
  /** Deleted primitives that some node may still run, and the dependencies that order their stops. */
  readonly removed: {
    readonly resources: readonly { readonly id: string; readonly agent: string }[];
    readonly dependencies: readonly Dependency[];
  };
}

export function foundingLedger(members: readonly string[], edition: Edition): Ledger {
  return {
    stamp: NO_REVISION,
    members: members.map((name) => ({
      name,
      standing: { state: "down" },
      since: NO_REVISION,
      why: "it has never joined",
      timesUp: 0,
      timesDown: 0,
    })),
    edition,
    receipts: [],
    removed: { resources: [], dependencies: [] },
  };
}

export function memberOf(ledger: Ledger, name: string): Member | undefined {
  return ledger.members.find((member) => member.name === name);
}

export function majorityOf(memberCount: number): number {
  return Math.floor(memberCount / 2) + 1;
}

export function isMajority(ledger: Ledger, counts: (name: string) => boolean): boolean {
  return ledger.members.filter((member) => counts(member.name)).length >= majorityOf(ledger.members.length);
}

/** `draft` must already bear the stamp that it will be written under. */
export function withStanding(draft: Ledger, name: string, standing: Standing, why: string): Ledger {
  const change = (member: Member): Member => ({
    name,
    standing,
    since: draft.stamp,
    why,
    timesUp: member.timesUp + (standing.state === "up" ? 1 : 0),
    timesDown: member.timesDown + (standing.state === "down" ? 1 : 0),
  });
  return { ...draft, members: draft.members.map((member) => (member.name === name ? change(member) : member)) };
}
