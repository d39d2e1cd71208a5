// What nodes tell each other through the store. Each message is whole, so only the newest in a slot matters.
import type { Grant } from "../cib/definition.ts";
import type { InstanceStatus, LaneAction, Machine, Migration } from "../cib/status.ts";
import type { Attribute, Mail } from "./attributes.ts";
import type { Edition, Ledger, WatchdogTerms } from "./ledger.ts";
import type { Overview } from "./overview.ts";
import type { Revision } from "./revision.ts";
import type { UnfenceResult } from "./unfencing.ts";

/** What a node has on its disk. */
export interface Vote {
  /** It counts only for a member that has this life. */
  readonly life: number;
  readonly term: number;
  /** Whom it backs in this term, unless it learnt of the term only after the election. */
  readonly candidate: string | null;
  readonly stamp: Revision;
  /** Its answer to the roll call: until it has stored a ledger of this term. Left out if the candidate has no use for it. */
  readonly ledger?: Ledger;
}

export interface Order {
  readonly sequence: number;
  readonly action: LaneAction;
  readonly resource: string;
  /** The version of the configuration that it was planned on. */
  readonly version: number;
  /** The number of the node's report that it was planned on. */
  readonly basis: number;
  readonly why: string;
  /** The id of the change that it is part of. */
  readonly change?: string;
  readonly grant?: Grant;
  /** The parameters that it was planned with, if the node might work out others. */
  readonly parameters?: Readonly<Record<string, string>>;
  /** The instance's number in its clone, and the notification variables. */
  readonly meta?: Readonly<Record<string, string>>;
  readonly migration?: Migration;
  /** With the stop of what is evicted: its drain's grace period, in place of a pod's own. */
  readonly graceMs?: number;
  /** With a demote: a stop is planned too. */
  readonly stopFollows?: true;
  /** With a probe, it runs no agent: what is active counts as failed, on the operator's word. */
  readonly fails?: true;
}

/** Orders are numbered afresh for each controller, and each time that a node is admitted. */
export interface OrderStream {
  readonly term: number;
  readonly admission: Revision;
}

/** The orders that a node's report does not show yet. */
export interface Orders extends OrderStream {
  readonly orders: readonly Order[];
}

export interface Report {
  readonly incarnation: number;
  readonly number: number;
  /** It takes no more orders from any earlier term. */
  readonly term: number;
  /** Its own `since`, according to its ledger. It takes no more orders under any earlier admission. */
  readonly standing: Revision;
  /** The sequence number of the last order taken under that term and standing. */
  readonly taken: number;
  /** `clearing`: it found itself counted down, and is stopping what it still ran. */
  readonly intent: "serving" | "clearing" | "leaving";
  readonly instances: readonly InstanceStatus[];
  /** The nodes against which it has a fence agent running. */
  readonly fencing: readonly string[];
  /** Its disk has not taken the ledger for a good while, so it casts no votes. */
  readonly cannotSave: boolean;
  readonly vitals: Vitals;
  readonly attributes?: readonly Attribute[];
  /** How its latest attempt at being unfenced has ended. */
  readonly unfenced?: UnfenceResult;
}

/** How a node's machine is doing. */
export interface Vitals {
  /** The version of systole that it runs. */
  readonly release?: string;
  readonly machine?: Machine;
  /** Present while its watchdog is armed. */
  readonly watchdog?: WatchdogTerms;
  readonly watchdogError?: string;
  /** How far its wall clock has lately jumped. */
  readonly clockJumpMs?: number;
}

export interface Heartbeat {
  readonly node: string;
  /** The sender's incarnation, and its own monotonic clock. */
  readonly count: Revision;
  /** The last count that it saw from each member. */
  readonly echoes: readonly (readonly [string, Revision])[];
  /** The term that it leads or stands for, or 0. */
  readonly leads: number;
}

/** Each node writes its own vote, report and mail. The controller writes the rest. */
export interface Slots {
  [slot: `vote/${string}`]: Vote;
  [slot: `report/${string}`]: Report;
  [slot: `mail/${string}`]: Mail;
  [slot: `orders/${string}`]: Orders;
  /** The latest write, committed or not. */
  ledger: Ledger;
  /** The latest committed configuration. */
  edition: Edition;
  overview: Overview;
}
export type Slot = keyof Slots;

export interface Notice<S extends Slot = Slot> {
  readonly slot: S;
  readonly revision: Revision;
  readonly body: Slots[S];
}

/** The revision of each slot that the store holds. */
export type Index = ReadonlyMap<Slot, Revision>;

/** What one heartbeat's round trip brings back. */
export interface Sighting {
  readonly heartbeats: readonly Heartbeat[];
  readonly index: Index;
  readonly requestsWaiting: boolean;
}
