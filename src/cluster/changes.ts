// The ids by which one change is followed from its cause to its agents. Whoever knows the cause derives the same id.
import type { Failure } from "../cib/status.ts";
import type { Happening, HistoryEntry } from "./history.ts";
import type { Ledger, Member } from "./ledger.ts";
import type { Request, Wish } from "./requests.ts";

/** An edit goes by its version, and a fence by its node. */
const KNOWN_BY_REQUEST: readonly Wish["type"][] = ["cleanup", "refresh", "fail", "ticket", "drain"];

export function changeOfVersion(version: number): string {
  return `v${version}`;
}

export function changeOfRequest(id: string): string {
  return `request-${id.slice(0, 8)}`;
}

/** Undefined for a request that changes nothing, or whose change has another name. */
export function changeAskedBy({ id, wish }: Request): string | undefined {
  return KNOWN_BY_REQUEST.includes(wish.type) ? changeOfRequest(id) : undefined;
}

/** A node's coming or going. A loss, its verdict and its fence share one id, as they end the same admission. */
export function changeOfMember({ name, timesUp }: Pick<Member, "name" | "timesUp">, way: "up" | "down"): string {
  return `${name}-${way}-${timesUp}`;
}

export function changeOfFailure(resource: string, { at }: Pick<Failure, "at">): string {
  return `${resource}-failed-${Math.round(at).toString(36)}`;
}

/** Adds the change that the ledger shows it to be part of. */
export function withChange(happening: Happening, ledger: Ledger): Happening {
  const change = changeBehind(happening, ledger);
  return change === undefined ? happening : { ...happening, change };
}

function changeBehind(happening: Happening, { members, drains, receipts }: Ledger): string | undefined {
  const ofMember = (node: string, way: "up" | "down"): string | undefined => {
    const member = members.find(({ name }) => name === node);
    return member && changeOfMember(member, way);
  };
  const ofRequest = (request?: { readonly id: string }): string | undefined => request && changeOfRequest(request.id);
  if (happening.type === "configuration") return changeOfVersion(happening.version);
  if (happening.type === "fence") return ofMember(happening.target, "down");
  if (happening.type === "drain") return ofRequest(drains?.find(({ node }) => node === happening.member));
  if (happening.type === "ticket") return ofRequest(receipts.at(-1));
  if (happening.type !== "member" || happening.state === "joined") return undefined;
  return ofMember(happening.member, happening.state === "up" ? "up" : "down");
}

/** What a change did, with the recovery from each failure that it ran into. */
export function entriesOfChange(history: readonly HistoryEntry[], change: string): HistoryEntry[] {
  const followed = new Set<string | undefined>([change]);
  // A set's loop reaches what is added during it. The order of entries is by several clocks, and proves nothing.
  const failures = history.filter((entry) => entry.type === "operation").filter(({ failure }) => failure);
  for (const id of followed) for (const entry of failures) if (entry.change === id) followed.add(entry.failure);
  return history.filter(
    (entry) => followed.has(entry.change) || (entry.type === "operation" && entry.failure === change),
  );
}
