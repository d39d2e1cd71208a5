// Maintenance windows: what the ledger keeps of them, and what the overview tells of them.
import type { Window } from "../cib/configuration.ts";
import type { Timing } from "../cib/windows.ts";

/** The first time after `wall` that a cron expression names, or Infinity. The same question always has the same answer. */
export type Calendar = (schedule: Pick<Timing, "cron" | "timeZone">, wall: number) => number;

export type Purpose = Pick<Window, "action" | "node" | "resource">;

/** A node's attribute or a resource's meta attribute that a window turns on. */
export interface Switch {
  readonly of: "node" | "resource";
  readonly id: string;
  readonly name: "cordoned" | "maintenance";
}

/** A switch that a window found off. It is put back when no open window needs it, unless the operator has taken it over. */
export interface Loan extends Switch {
  readonly before?: string;
}

export interface Opening extends Purpose {
  readonly window: string;
  /** As scheduled, however late a controller came to it. Wall clock, in milliseconds since 1970. */
  readonly at: number;
  readonly until: number;
  readonly needs: readonly Switch[];
  /** Its drain has not begun yet. */
  readonly owesDrain?: true;
  /** What it could not do, in whole sentences. */
  readonly trouble?: string;
  /** Why it is over. */
  readonly closed?: string;
}

export interface WindowBook {
  /** The latest of each window. That of a deleted one stays until its time is up, so that no rollback repeats it. */
  readonly openings: readonly Opening[];
  readonly loans: readonly Loan[];
}

/** Times are ISO 8601. */
export interface WindowOverview extends Purpose, Timing {
  readonly id: string;
  /** Present while it is open. */
  readonly openUntil?: string;
  readonly lastOpening?: string;
  readonly nextOpenings: readonly string[];
  /** Of its last opening. */
  readonly trouble?: string;
}

/** Such as "drain of node2". */
export function describePurpose({ action, node, resource }: Purpose): string {
  return `${action} of ${node ?? resource ?? ""}`;
}
