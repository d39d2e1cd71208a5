// `explain` for what the inventory holds: claims, volumes, pods and sets.
import { claimOf, findItem, phaseOf } from "../../cib/inventory/lookup.ts";
import { keyOf, podId, readKey, readVolumePartId, volumePartId } from "../../cib/inventory/names.ts";
import { choreOf, partsOf } from "../../cib/inventory/parts.ts";
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { troubleOf } from "../explain-trouble.ts";
import type { Explanation } from "../explain.ts";
import type { Schedule } from "../schedule.ts";
import { commandLine, run } from "../wording-remedies.ts";
import { listOf } from "../wording.ts";
import { explainPending } from "./explain.ts";
import type { Request, Tenancy } from "./tenants.ts";

type Account = Omit<Explanation, "resource">;

export interface Teller {
  readonly schedule: Schedule;
  readonly tenancy: Tenancy;
  readonly explainResource: (id: string) => Explanation | undefined;
}

const KINDS: readonly [RegExp, (teller: Teller, key: string) => Explanation[]][] = [
  [/^(pvc|persistentvolumeclaims?|claims?)$/i, explainClaim],
  [/^(pv|persistentvolumes?|volumes?)$/i, explainVolume],
  [/^(po|pods?)$/i, ({ explainResource }, key) => [explainResource(podId(readKey(key))) ?? []].flat()],
  [/^(sts|statefulsets?)$/i, explainSet],
];

/** `KIND/KEY`, or the bare key of anything. Empty if there is no such object. */
export function explainObject(teller: Teller, id: string): Explanation[] {
  const slash = id.indexOf("/");
  const named = slash < 0 ? undefined : KINDS.find(([spelling]) => spelling.test(id.slice(0, slash)));
  const explanations = named?.[1](teller, keyOf(readKey(id.slice(slash + 1)))) ?? [];
  if (explanations.length > 0) return explanations;
  return KINDS.map(([, explainKind]) => explainKind(teller, keyOf(readKey(id)))).find(({ length }) => length > 0) ?? [];
}

export function explainPendingClaims(teller: Teller): Explanation[] {
  return [...teller.tenancy.requests.values()].flatMap(({ key, isBound }) =>
    isBound ? [] : explainClaim(teller, key),
  );
}

/** A lock or a mount that does its job, or has none to do, goes without saying. */
export function isRoutinePart({ instances }: Schedule, id: string): boolean {
  const instance = readVolumePartId(id) && instances.get(id);
  if (!instance || instance.sightings.some(({ record }) => record.failures.length > 0)) return false;
  return (troubleOf(instance)?.kind ?? "unused") === "unused";
}

/** A consumer that has no node for want of a volume is told why its claims get none. */
export function withClaims({ schedule, tenancy }: Teller, explanation: Explanation): Explanation {
  const members = schedule.cluster.instancesOf(explanation.resource).filter(({ veto }) => !veto);
  const requests = [...new Set(members.flatMap((member) => tenancy.tenants.get(member)?.requests ?? []))];
  const accounts = requests
    .filter(({ isBound, binding }) => !isBound && !binding)
    .map((request) => ({ key: request.key, ...explainPending(schedule, tenancy, request) }));
  if (accounts.length === 0) return explanation;
  const lines = accounts.flatMap(({ key, details }) => [
    `claim ${key} is Pending`,
    ...details.filter((line) => !line.startsWith(`${explanation.resource} on `)).map((line) => `  ${line}`),
  ]);
  return {
    ...explanation,
    details: [...explanation.details, ...lines],
    remedies: [...new Set([explanation, ...accounts].flatMap(({ remedies }) => remedies))],
  };
}

function explainClaim(teller: Teller, key: string): Explanation[] {
  const { schedule, tenancy } = teller;
  const request = tenancy.requests.get(key);
  if (!request) return [];
  const volume = request.isBound ? request.volume : undefined;
  const account = volume ? accountOfBound(teller, request, volume) : explainPending(schedule, tenancy, request);
  return [{ resource: `pvc/${key}`, ...account }];
}

function accountOfBound(teller: Teller, { key, claim, users }: Request, volume: Volume): Account {
  const ids = users.map(({ instance }) => instance.id);
  const use = ids.length > 0 ? `is used by ${listOf(ids)}` : "nothing uses it";
  const fate = claim.deleting ? ". It is being deleted, and goes once nothing uses it" : "";
  return accountWith(teller, `claim ${key} is Bound to ${volume.name}, and ${use}${fate}`, volume, ids);
}

function explainVolume(teller: Teller, name: string): Explanation[] {
  const { inventory } = teller.tenancy;
  const volume = findItem(inventory, "volumes", name);
  if (!volume) return [];
  const phase = phaseOf(inventory, volume);
  const owner = volume.claimRef && keyOf(volume.claimRef);
  const standings = {
    Available: owner === undefined ? ": no claim has it" : `, and reserved for the claim ${owner}`,
    Bound: ` to the claim ${owner ?? ""}`,
    Released: `: it belonged to an earlier claim${owner === undefined ? "" : `, ${owner}`}`,
  };
  const users = claimOf(inventory, volume) ? (teller.tenancy.requests.get(owner ?? "")?.users ?? []) : [];
  const isGoing = volume.deleting ?? choreOf(inventory, volume) === "delete";
  const summary = `volume ${name} is ${phase}${standings[phase]}${isGoing ? ". It is being deleted" : ""}`;
  const ids = users.map(({ instance }) => instance.id);
  const account = accountWith(teller, summary, volume, ids);
  const reuse = phase === "Released" && !isGoing ? [run(["volume", "reuse", name], "it keeps its data")] : [];
  const remedies = [...account.remedies, ...reuse.map((remedy) => commandLine([remedy]))];
  return [{ resource: `pv/${name}`, ...account, remedies }];
}

/** A line for each of the volume's chores, parts and consumers. */
function accountWith(teller: Teller, summary: string, volume: Volume, users: readonly string[]): Account {
  const { inventory } = teller.tenancy;
  const chore = choreOf(inventory, volume);
  const ids = [...(chore ? [volumePartId(volume.name, chore)] : []), ...partsOf(inventory, volume), ...users];
  const told = ids.flatMap((id) => teller.explainResource(id) ?? []);
  return {
    summary,
    details: told.map((each) => each.summary),
    remedies: [...new Set(told.flatMap(({ remedies }) => remedies))],
  };
}

function explainSet({ tenancy: { inventory }, explainResource }: Teller, key: string): Explanation[] {
  const set = findItem(inventory, "sets", key);
  if (!set) return [];
  const pods = inventory.pods.filter(({ namespace, owner }) => namespace === set.namespace && owner?.set === set.name);
  if (pods.length > 0) return pods.flatMap((pod) => explainResource(podId(pod)) ?? []);
  const summary = `statefulset ${key} has no pods: ${set.deleting ? "it is being deleted" : `replicas is ${set.replicas}`}`;
  return [{ resource: `statefulset/${key}`, summary, details: [], remedies: [] }];
}
