// `shutdown-lock`: what a node ran when it began a clean shutdown waits for that node.
import type { Configuration } from "../cib/configuration.ts";
import { memoise } from "../cib/memoise.ts";
import { primitivesOf } from "../cib/resources.ts";
import { clusterSettings } from "../cib/settings.ts";
import { isActive, mayRun } from "../cib/status.ts";
import { memberOf, withMember, type Ledger, type Member } from "../cluster/ledger.ts";
import type { Wish } from "../cluster/requests.ts";
import { isOnItsWayOut, type MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

type Lock = NonNullable<Member["locks"]>[number];
type LaneWish = Extract<Wish, { type: "cleanup" | "refresh" | "fail" }>;

/** Fence devices and the instances of clones are never locked. */
const lockableIn = memoise((configuration: Configuration): ReadonlySet<string> => {
  const plain = primitivesOf(configuration).filter(
    ({ primitive, parents }) => primitive.agent.class !== "stonith" && parents.every(({ kind }) => kind !== "clone"),
  );
  return new Set(plain.map(({ primitive }) => primitive.id));
});

/** No order may be given meanwhile: once a resource has stopped, nothing shows where it ran. */
export function hasLocksToNote(situation: Situation): boolean {
  return situation.members.some((member) => newLocksOf(member, situation).length > 0);
}

export function withLocksOf(member: MemberView, situation: Situation, draft: Ledger): Ledger {
  const { name, locks = [] } = member;
  const [kept, added] = [locks.filter((lock) => holds(lock, member, situation)), newLocksOf(member, situation)];
  return kept.length === locks.length && added.length === 0 ? draft : withLocks(draft, name, [...kept, ...added]);
}

/** Whether this is the refresh of a resource on the absent node that it is locked to. */
export function liftsLocks(wish: LaneWish, ledger: Ledger): boolean {
  const member = wish.type === "refresh" && wish.node !== undefined ? memberOf(ledger, wish.node) : undefined;
  return member?.standing.state !== "up" && (member?.locks ?? []).some((lock) => isNamedBy(wish, lock));
}

export function withLocksLifted(draft: Ledger, wish: LaneWish): Ledger {
  const { node = "" } = wish;
  const kept = (memberOf(draft, node)?.locks ?? []).filter((lock) => !isNamedBy(wish, lock));
  return withLocks(draft, node, kept);
}

function isNamedBy({ resources }: LaneWish, { resource }: Lock): boolean {
  return resources?.includes(resource) ?? true;
}

function withLocks(draft: Ledger, name: string, locks: readonly Lock[]): Ledger {
  return withMember(draft, name, (member) => ({ ...member, locks: locks.length > 0 ? locks : undefined }));
}

function isShuttingDown(member: MemberView): boolean {
  return member.state === "online" && isOnItsWayOut(member) && !member.departing;
}

function newLocksOf(member: MemberView, { configuration, time }: Situation): Lock[] {
  if (!clusterSettings(configuration).shutdownLock || !isShuttingDown(member)) return [];
  const locked = new Set(member.locks?.map(({ resource }) => resource));
  return member.instances
    .filter((instance) => isActive(instance) && lockableIn(configuration).has(instance.resource))
    .flatMap(({ resource }) => (locked.has(resource) ? [] : [{ resource, since: time.wall }]));
}

function holds({ resource, since }: Lock, member: MemberView, situation: Situation): boolean {
  const { configuration, members, plan, time } = situation;
  const { shutdownLock, shutdownLockLimitMs } = clusterSettings(configuration);
  if (!shutdownLock || !lockableIn(configuration).has(resource) || member.departing) return false;
  const endedBadly = member.standing.state === "condemned" || (member.lost && member.instances.some(mayRun));
  if (endedBadly && member.state === "lost") return false;
  if (isShuttingDown(member)) return true;
  if (shutdownLockLimitMs > 0 && time.wall >= since + shutdownLockLimitMs) return false;
  if (member.state !== "online") return true;
  // It is back. The lock has done its work once the resource has started there, or turns out not to.
  const isUndecided = members.some(({ state }) => state === "pending" || state === "lost");
  const runsThere = member.instances.some((instance) => instance.resource === resource && isActive(instance));
  return !runsThere && (isUndecided || plan.actions.some((action) => action.resource === resource));
}
