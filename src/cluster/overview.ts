// The controller's account of the cluster: what `status` prints and what waits look at. It holds no parameters.
import type { Role, Tag } from "../cib/configuration.ts";
import type { Section } from "../cib/inventory/schema.ts";
import { isActive, type Ending, type InstanceStatus, type TicketState } from "../cib/status.ts";
import type { DrainOverview } from "./drains.ts";
import type { WindowOverview } from "./windows.ts";

export interface Overview {
  readonly quorum: boolean;
  /** Null while there is none; the rest is then as last known. */
  readonly controller: string | null;
  /** Nothing is left to do, and every member that is up has confirmed the latest change. */
  readonly settled: boolean;
  /** The version of the configuration that this reflects. */
  readonly version: number;
  readonly warnings: readonly string[];
  /** What the cluster is doing or waiting for, in words, such as "start db on node2". Empty when settled. */
  readonly waitingFor: readonly string[];
  /** Why the cluster cannot settle without the operator, and how to go on. */
  readonly blocked?: string;
  readonly nodes: readonly NodeOverview[];
  /** The nodes that have begun to join, and are not members yet. */
  readonly applicants: readonly string[];
  /** One for each primitive, however many instances it has. */
  readonly resources: readonly ResourceOverview[];
  readonly tags?: readonly Tag[];
  readonly tickets?: readonly TicketState[];
  readonly notes?: readonly Note[];
  /** The latest of each node. */
  readonly drains?: readonly DrainOverview[];
  readonly windows?: readonly WindowOverview[];
}

/** Why an object of the inventory is not as it is meant to be: Pending, not started, or not yet removed. */
export interface Note {
  readonly section: Section;
  readonly key: string;
  readonly reason: string;
  /** `passing` ends by itself, and `blocked` takes the operator. `failed` is a chore's failure, which is retried. */
  readonly outlook: "passing" | "blocked" | "failed";
}

export interface NodeOverview {
  readonly name: string;
  readonly state: "online" | "standby" | "maintenance" | "pending" | "lost" | "offline";
  /** It votes and runs nothing. It is online while it is heard. */
  readonly witness?: true;
  /** Nothing new is placed on it. */
  readonly cordoned?: true;
  readonly address?: string;
  /** It runs a copy of the cluster's own store, and a Sentinel. */
  readonly keepsStore?: true;
  /** The port that is set aside for a copy of the store. */
  readonly storePort?: number;
  /** It resets itself when it loses quorum. */
  readonly watchdog?: true;
  /** The version of systole that it last reported. */
  readonly release?: string;
  /** It is leaving the cluster for good. */
  readonly departing?: true;
  /** It is offline, but shut down with resources still running. */
  readonly away?: true;
  /** How often it has been admitted. */
  readonly timesUp: number;
  /** How often it has been counted down, so that a wait cannot miss a fence that a quick reboot follows. */
  readonly timesDown: number;
  /** The primitives that run there, or may, or are about to. */
  readonly holds: readonly string[];
  /** Its attributes until reboot, as the scheduler sees them. Secrets are hidden. */
  readonly transient?: Readonly<Record<string, string>>;
  /** The resources that `shutdown-lock` keeps for it. */
  readonly locks?: readonly string[];
  /** Why the latest attempt to unfence it failed. */
  readonly unfenceError?: string;
  /** A verdict against it stands. */
  readonly condemned: boolean;
  /** Why the latest attempt to fence it failed. */
  readonly fenceError?: string;
}

export interface ResourceOverview {
  readonly id: string;
  readonly agent: string;
  readonly group?: string;
  readonly clone?: string;
  readonly promotable?: true;
  /** The key of the pod that it stands for. */
  readonly pod?: string;
  /** The names of the volumes that it uses, or that a copy of it still holds. */
  readonly volumes?: readonly string[];
  /** Its clone is globally unique, so its instances and failures are numbered. */
  readonly unique?: true;
  /** How many instances its clone asks for. */
  readonly wanted?: number;
  readonly managed: boolean;
  /** Its target-role is Stopped. */
  readonly disabled?: true;
  /** It is no longer configured, but a node still knows it. */
  readonly removed?: true;
  /** Wherever it runs or may run, failed and lost instances included. */
  readonly instances: readonly InstanceOverview[];
  readonly failures: readonly FailureOverview[];
  /** Why it is not running, lacks instances, is not promoted, or is stuck. */
  readonly reason?: string;
  /** What is planned or in flight for it, in words. While this is empty, nothing about it will change by itself. */
  readonly waitingFor: readonly string[];
  /** What it waits for cannot happen without the operator, so a wait should fail with this. */
  readonly blocked?: string;
}

export interface InstanceOverview {
  readonly node: string;
  /** In a promotable clone, `Promoted` or `Unpromoted`. */
  readonly role: Exclude<Role, "Stopped">;
  readonly number?: number;
  /** It has failed and has not been stopped since. */
  readonly failed?: true;
  /** Its node is silent and not yet fenced. */
  readonly lost?: true;
}

export interface FailureOverview {
  readonly node: string;
  readonly number?: number;
  readonly action: string;
  readonly intervalMs: number;
  readonly ending: Ending;
  readonly rc: number;
  readonly exitReason?: string;
  readonly count: number;
  /** ISO 8601. */
  readonly at: string;
}

/** Reads `ID` or `ID:N`. */
export function splitLane(lane: string): { readonly id: string; readonly number?: number } {
  const colon = lane.lastIndexOf(":");
  if (colon === -1) return { id: lane };
  const digits = lane.slice(colon + 1);
  return /^\d+$/.test(digits) ? { id: lane.slice(0, colon), number: Number(digits) } : { id: lane };
}

/** What a node's record shows in an overview. Undefined if it is not running. */
export function instanceOverview(
  node: string,
  record: InstanceStatus,
  { promotable }: Pick<ResourceOverview, "promotable">,
): InstanceOverview | undefined {
  if (!isActive(record)) return undefined;
  const role = promotable && record.role === "Started" ? "Unpromoted" : record.role;
  return { node, role, number: splitLane(record.resource).number, failed: record.failed && true };
}
