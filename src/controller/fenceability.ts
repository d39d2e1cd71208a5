// Whether a member could be fenced.
import { isCovered } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import { majorityOf, memberOf, type Ledger } from "../cluster/ledger.ts";
import type { MemberView } from "./roster.ts";

/** Why nothing could fence this member, if that is so. */
export function obstacleToFencing(name: string, ledger: Ledger, members: readonly MemberView[]): string | undefined {
  const { configuration } = ledger.edition;
  if (!clusterSettings(configuration).fencingEnabled) return "fencing is off (stonith-enabled=false)";
  if (!canSpare(name, members)) return "the other nodes would have no quorum";
  return isCovered(configuration, name) || memberOf(ledger, name)?.watchdog
    ? undefined
    : `no fence device covers ${name}`;
}

/** Without it there must still be a majority, to commit it as down. */
export function canSpare(name: string, members: readonly MemberView[]): boolean {
  const others = members.filter((other) => other.name !== name && (other.heard || other.state === "online"));
  return others.length >= majorityOf(members.length);
}
