// Why a claim is Pending: the first cause on each node and for each volume, and the commands that would mend it.
import { claimOf, findItem } from "../../cib/inventory/lookup.ts";
import { isExclusive } from "../../cib/inventory/parts.ts";
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { memoise } from "../../cib/memoise.ts";
import { linkTo } from "../explain-chain.ts";
import { banClauseOn, banClauses } from "../explain-clauses.ts";
import { abridged } from "../explain-details.ts";
import { remediesAt } from "../explain-remedies.ts";
import { contributionsOf } from "../explain-trouble.ts";
import type { Explanation } from "../explain.ts";
import { groupBy } from "../group-by.ts";
import { byMerits } from "../merits.ts";
import type { Schedule } from "../schedule.ts";
import type { Contribution } from "../scores.ts";
import type { Instance, Node } from "../state.ts";
import { commandLine, type Remedy, run } from "../wording-remedies.ts";
import { describe, listOf } from "../wording.ts";
import { classNameOf, mismatchOf, whyUnprovisioned } from "./fit.ts";
import type { Mismatch } from "./reasons.ts";
import type { Request, Tenancy } from "./tenants.ts";
import { addVolume, describeMismatch, describeUnprovisioned, reuse } from "./wording.ts";

const MAX_CLAUSES = 3;
/** A summary is made for every Pending claim with every plan, so it looks at no more volumes than this. */
const MAX_WEIGHED = 64;

/** Those that come closest to fitting first. */
const DISTANCES: readonly (Mismatch["kind"] | undefined)[] = [
  undefined,
  "released",
  "reserved",
  "selector",
  "capacity",
  "access-mode",
  "volume-mode",
  "class",
  "deleting",
  "bound",
];

interface Candidate {
  readonly volume: Volume;
  readonly mismatch: Mismatch | undefined;
}

/** One clause for a claim that is not bound. */
export function whyPending(schedule: Schedule, key: string): string {
  const { tenancy } = schedule;
  const request = tenancy?.requests.get(key);
  if (!tenancy || !request) return "it does not exist";
  const { claim, binding, isLate, users, maker } = request;
  if (claim.deleting) return "it is being deleted";
  if (binding)
    return "volume" in binding ? `it is about to be bound to ${binding.volume}` : "a volume is about to be made";
  if (isLate) {
    const [user] = users;
    if (!user) return "it waits for its first consumer, and nothing uses it";
    const { id, veto } = user.instance;
    if (veto) return `it waits for ${id} to be placed, but ${describe(veto)}`;
    if (!isShortOfVolumes(user.instance, key))
      return `it waits for ${id}, which cannot run anywhere: ${banClauses(schedule, user.instance)}`;
  } else if (claim.volumeName !== undefined && !findItem(tenancy.inventory, "volumes", claim.volumeName)) {
    return `it names the volume ${claim.volumeName}, which does not exist`;
  } else if (maker && claim.volumeName === undefined) {
    return `class ${maker.name} has no open node to make a volume on`;
  }
  const { volumes } = tenancy.inventory;
  const ofClass = volumesByClass(volumes).get(classNameOf(tenancy.inventory, claim));
  const weighed = volumes.length > MAX_WEIGHED ? (ofClass ?? volumes).slice(0, MAX_WEIGHED) : volumes;
  const candidates = candidatesFor(tenancy, request, weighed);
  const clauses = candidates.slice(0, MAX_CLAUSES).map((each) => verdictOn(schedule, tenancy, request, each));
  if (clauses.length === 0) return ["there are no volumes", ...unprovisioned(tenancy, request)].join(", and ");
  const more = claim.volumeName === undefined ? volumes.length - clauses.length : 0;
  return `no volume fits: ${clauses.join("; ")}${more > 0 ? `; and ${more} more` : ""}`;
}

const volumesByClass = memoise((volumes: readonly Volume[]) => groupBy(volumes, ({ storageClass }) => storageClass));

export function explainPending(schedule: Schedule, tenancy: Tenancy, request: Request): Omit<Explanation, "resource"> {
  const { key, claim, binding, isLate, users } = request;
  const summary = `claim ${key} is Pending: ${whyPending(schedule, key)}`;
  if (binding || claim.deleting) return { summary, details: [], remedies: [] };
  const candidates = candidatesFor(tenancy, request, tenancy.inventory.volumes);
  const user = isLate ? users[0]?.instance : undefined;
  const nodes = user && !user.veto ? tenancy.terrain.nodes : [];
  const details = [
    ...(user ? abridged(nodes, (node) => `${user.id} on ${node.name}: ${banClauseOn(schedule, user, node)}`) : []),
    ...abridged(candidates, (each) => `volume ${verdictOn(schedule, tenancy, request, each)}`),
    ...unprovisioned(tenancy, request),
  ];
  const remedies = [
    ...(user ? remediesAt(schedule, linkTo(user, "trouble")) : []),
    ...remediesFor(tenancy, request, candidates, user).map((remedy) => commandLine([remedy])),
  ];
  return { summary, details, remedies };
}

/** The nodes on which nothing is amiss but the want of a volume for this claim. */
function nodesShortOf(user: Instance, key: string): Node[] {
  const objections = contributionsOf(user).filter(({ node, score }) => score < 0 && user.scores.of(node) < 0);
  const isAboutClaim = ({ source }: Contribution): boolean => source.kind === "no-volume" && source.claim === key;
  return [...groupBy(objections, ({ node }) => node)].flatMap(([node, all]) =>
    all.every(({ source }) => source.kind === "no-volume") && all.some(isAboutClaim) ? node : [],
  );
}

function isShortOfVolumes(user: Instance, key: string): boolean {
  return nodesShortOf(user, key).length === user.scores.nodes.length;
}

function candidatesFor({ inventory }: Tenancy, { claim }: Request, volumes: readonly Volume[]): Candidate[] {
  const named = claim.volumeName === undefined ? undefined : findItem(inventory, "volumes", claim.volumeName);
  const candidates = (claim.volumeName === undefined ? volumes : named ? [named] : []).map((volume) => ({
    volume,
    mismatch: mismatchOf(inventory, claim, volume),
  }));
  return byMerits(candidates, ({ volume, mismatch }) => [
    // One that is another claim's comes last, whatever else is wrong with it.
    mismatch === undefined || claimOf(inventory, volume) === undefined,
    -DISTANCES.indexOf(mismatch?.kind),
  ]);
}

const takersIn = memoise(
  ({ seating }: Schedule): ReadonlyMap<string, string> =>
    new Map(seating.bindings.flatMap((binding) => ("volume" in binding ? [[binding.volume, binding.claim]] : []))),
);

function verdictOn(schedule: Schedule, { terrain }: Tenancy, { claim }: Request, candidate: Candidate): string {
  const { volume, mismatch } = candidate;
  if (mismatch) return describeMismatch(volume, mismatch, claim);
  const taker = takersIn(schedule).get(volume.name);
  if (taker !== undefined) return `${volume.name} is about to be bound to ${taker}`;
  if (!volume.nodeAffinity) return `${volume.name} would fit`;
  const nodes = terrain.within(volume.nodeAffinity).map(({ name }) => name);
  return `${volume.name} would fit, ${nodes.length > 0 ? `on ${listOf(nodes)}` : "but no node meets its affinity"}`;
}

function unprovisioned({ inventory }: Tenancy, { claim }: Request): string[] {
  const why = claim.volumeName === undefined ? whyUnprovisioned(inventory, claim) : undefined;
  return why ? [describeUnprovisioned(why, classNameOf(inventory, claim))] : [];
}

function remediesFor(tenancy: Tenancy, request: Request, all: readonly Candidate[], user?: Instance): Remedy[] {
  const { key, claim, isLate } = request;
  if (isLate && !user)
    return [run(["resource", "meta", "RESOURCE", "set", "claims", key], "or else apply a pod that uses the claim")];
  const released = all.filter(({ mismatch }) => mismatch?.kind === "released").slice(0, MAX_CLAUSES);
  const [node] = user ? nodesShortOf(user, key) : [];
  if (user && !node) return [];
  const host = node?.name ?? (isExclusive(claim) ? "NODE" : undefined);
  const isNameTaken = claim.volumeName !== undefined && all.length > 0;
  const fresh = isNameTaken
    ? run(["delete", "pvc", key], "then apply it again, asking for what that volume is")
    : addVolume(claim, classNameOf(tenancy.inventory, claim), host);
  return [...released.map(({ volume }) => reuse(volume, claim)), fresh];
}
