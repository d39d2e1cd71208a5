// Who is a member. Members change one at a time, so that the majorities before and after a change always overlap.
import { nodeAttributesOf } from "../cib/node-attributes.ts";
import { NODE_ATTRIBUTES, readOptions } from "../cib/options.ts";
import { findResource, primitivesOf } from "../cib/resources.ts";
import { resourceSettings } from "../cib/settings.ts";
import { isActive } from "../cib/status.ts";
import { majorityOf, memberOf, newMember, withMember } from "../cluster/ledger.ts";
import type { Ledger, Member, Seat, Site } from "../cluster/ledger.ts";
import type { Wish } from "../cluster/requests.ts";
import { noSuchNode, refusal, type Reply } from "./replies.ts";
import type { MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

const SEAT_LIMIT = 32;

export interface Attendance {
  readonly hasLatestLedger: (member: Seat) => boolean;
  readonly isHeard: (name: string) => boolean;
}

/** Removes one departing member that is down, or else seats one applicant that is heard. */
export function withSeatChange(draft: Ledger, members: readonly MemberView[], attendance: Attendance): Ledger {
  const leaver = members.find((member) => member.departing && member.state === "offline" && mayGo(member, members));
  const joiner = draft.applicants.find(
    ({ name, witness }) => attendance.isHeard(name) && (!witness || admitsWitness(members)),
  );
  if (!leaver && !joiner) return draft;
  // A member that may run something counts its quorum by its own ledger, which must be no more than one change behind.
  const isCurrent = (member: MemberView): boolean =>
    member.state === "offline" || member.state === "away" || attendance.hasLatestLedger(member);
  if (!members.every(isCurrent)) return draft;
  if (leaver) {
    const remaining = draft.members.filter(({ name }) => name !== leaver.name);
    return { ...draft, members: remaining, former: [...draft.former, leaver.name] };
  }
  return {
    ...draft,
    members: [...draft.members, ...(joiner ? [newMember(joiner, draft.stamp)] : [])],
    applicants: draft.applicants.filter((applicant) => applicant !== joiner),
    former: draft.former.filter((name) => name !== joiner?.name),
  };
}

/** An applicant of the same name loses its seat: it was an attempt that failed, or a second machine. */
export function enrol(
  draft: Ledger,
  { ticket, name, witness, site }: Extract<Wish, { type: "enrol" }>,
): Ledger | Reply {
  if (memberOf(draft, name)) {
    return refusal(
      `${name} is a member already. Choose another --name, or add --replace if that machine is gone.`,
      "exists",
    );
  }
  const applicants = draft.applicants.filter((other) => other.name !== name && !isSameSite(other.site, site));
  const neighbour = draft.members.find((member) => isSameSite(member.site, site));
  if (neighbour && site) {
    const remedy = `Give another --address, or run "systole cluster leave ${neighbour.name}" if that machine is gone.`;
    return refusal(`${site.host}:${site.storePort} is the address of ${neighbour.name}. ${remedy}`, "exists");
  }
  const seats = [...draft.members, ...applicants];
  if (seats.length >= SEAT_LIMIT) return refusal(`A cluster holds at most ${SEAT_LIMIT} nodes.`);
  if (witness && !admitsWitness(seats)) {
    return refusal("Witnesses would make a majority by themselves. Join another machine without --witness first.");
  }
  const life = draft.lives + 1;
  return { ...draft, lives: life, applicants: [...applicants, { name, life, witness, site, ticket }] };
}

export function dismiss(draft: Ledger, node: string, situation: Situation): Ledger | Reply {
  if (draft.applicants.some(({ name }) => name === node)) {
    return { ...draft, applicants: draft.applicants.filter(({ name }) => name !== node) };
  }
  const member = situation.members.find(({ name }) => name === node);
  if (!member)
    return memberOf(draft, node) ? refusal(`${node} is only just joining. Try again.`) : noSuchNode(node, draft);
  // This very write may remove a member.
  const staying = situation.members.filter(({ name }) =>
    draft.members.some((drafted) => drafted.name === name && !drafted.departing),
  );
  const obstacle = obstacleToLeaving(member, staying) ?? leftovers(member, situation);
  if (obstacle !== undefined) return refusal(`${node} cannot leave: ${obstacle}.`);
  return withMember(draft, node, (drafted) => ({ ...drafted, departing: true }));
}

export function locate(draft: Ledger, site: Site): Ledger | Reply {
  const [founder, ...others] = draft.members;
  if (!founder || others.length > 0 || draft.applicants.length > 0) {
    return refusal("Only a cluster of one can change its address. Have the node leave, and join again.");
  }
  return withMember(draft, founder.name, (member) => ({ ...member, site }));
}

function mayGo(member: MemberView, members: readonly MemberView[]): boolean {
  return obstacleToLeaving(member, members) === undefined;
}

function obstacleToLeaving({ name }: MemberView, members: readonly MemberView[]): string | undefined {
  const others = members.filter((other) => other.name !== name);
  if (others.length === 0) return 'it is the only member. Run "systole cluster stop" instead';
  if (areWitnessesAMajority(others)) return "witnesses would make a majority by themselves. Have a witness leave first";
  const silent = others.filter(({ heard }) => !heard).map((other) => other.name);
  if (others.length - silent.length >= majorityOf(others.length)) return undefined;
  return `the others would have no quorum. Start ${silent.join(", ")} first, or remove what is gone for good`;
}

/** What the cluster would not stop on a node that leaves. */
function leftovers(member: MemberView, { configuration }: Situation): string | undefined {
  const { name, standing, instances } = member;
  if (standing.state === "away") return `${name} is away with resources running. Start it, or fence it, first`;
  if (standing.state !== "up") return undefined;
  const { maintenance } = readOptions(
    NODE_ATTRIBUTES,
    nodeAttributesOf(configuration, { name, attributes: member.attributes }),
  );
  const managed = new Set(
    primitivesOf(configuration)
      .filter(({ primitive, parents }) => !maintenance && resourceSettings(configuration, primitive, parents).managed)
      .map(({ primitive }) => primitive.id),
  );
  const unmanaged = instances.filter(
    (each) => isActive(each) && findResource(configuration, each.resource) && !managed.has(each.resource),
  );
  if (unmanaged.length === 0) return undefined;
  return `it runs ${unmanaged.map(({ resource }) => resource).join(", ")} unmanaged. End the maintenance, or manage them, first`;
}

/** Now, and once those that are departing have gone. */
function admitsWitness(seats: readonly Pick<Member, "witness" | "departing">[]): boolean {
  const staying = seats.filter(({ departing }) => !departing);
  return [seats, staying].every((others) => !areWitnessesAMajority([...others, { witness: true }]));
}

function areWitnessesAMajority(seats: readonly Pick<Seat, "witness">[]): boolean {
  return seats.filter(({ witness }) => witness).length >= majorityOf(seats.length);
}

function isSameSite(a: Site | undefined, b: Site | undefined): boolean {
  return a !== undefined && a.host === b?.host && a.storePort === b.storePort;
}
