// Lists the locks on the storage, and breaks those that nothing accounts for.
import type { Configuration } from "../cib/configuration.ts";
import { findItem, inventoryOf, volumeOf } from "../cib/inventory/lookup.ts";
import { volumePartId } from "../cib/inventory/names.ts";
import { quote } from "../cib/problem.ts";
import type { HistoryEntry } from "../cluster/history.ts";
import { describeLock, holderOf, ownerOf, type Lock } from "../cluster/locks/errands.ts";
import { targetsOf, type Target } from "../cluster/locks/sites.ts";
import { describeGaps, isUnaccountedFor, keyOfFinding, surveyLocks } from "../cluster/locks/survey.ts";
import type { Finding, Gap, Survey, Surveyor } from "../cluster/locks/survey.ts";
import { isAccountedFor, judgeLock, type Verdict } from "../cluster/locks/verdicts.ts";
import type { Client } from "./client.ts";
import type { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";
import { noSuch } from "./lookup.ts";

const UNCHANGED = "Nothing was changed.";

export interface ListedLock extends Omit<Lock, "since">, Verdict {
  readonly volume: string;
  readonly holder: string;
  readonly accountedFor: boolean;
  /** When it was taken, if that is known. ISO 8601. */
  readonly since?: string;
  /** When an audit first found it. */
  readonly firstSeen?: string;
  readonly seenBy: string;
}

export interface LockList {
  readonly locks: readonly ListedLock[];
  /** The volumes that were read and have none. */
  readonly free: readonly string[];
  readonly unread: readonly Gap[];
}

/** What a break would remove, and what it would leave. */
export interface BreakPlan {
  readonly volume: string;
  readonly condemned: readonly Finding[];
  readonly spared: readonly Finding[];
  readonly gaps: readonly Gap[];
}

/** Without `id`, those of every volume. It needs no quorum. */
export async function listLocks(client: Client, id?: string): Promise<LockList> {
  const deadline = client.deadline();
  const { findings, read, gaps } = await surveyOf(client, id, deadline, "reading");
  const suspects = await client.withAudit(deadline, (audit) => audit.readSuspects());
  const firstSeen = new Map(suspects.map((suspect) => [suspect.key, new Date(suspect.firstSeen).toISOString()]));
  const lacksAge = findings.some(({ lock }) => lock.since === undefined && ownerOf(lock)?.cluster === client.cluster);
  const history = lacksAge ? await client.history(deadline) : [];
  const locks = findings.map((finding): ListedLock => {
    const { site, lock, standing, why, seenBy } = finding;
    return {
      volume: site.id,
      ...lock,
      holder: holderOf(lock),
      since: lock.since === undefined ? startOf(finding, history) : new Date(lock.since).toISOString(),
      firstSeen: firstSeen.get(keyOfFinding(finding)),
      ...{ accountedFor: isAccountedFor(finding), standing, why, seenBy },
    };
  });
  const locked = new Set(locks.map(({ volume }) => volume));
  return {
    locks: locks.toSorted((a, b) => a.volume.localeCompare(b.volume)),
    free: [...read].filter((volume) => !locked.has(volume)).sort(),
    unread: gaps,
  };
}

/** Ceph keeps no time with a claim, and an owner that is down cannot tell. */
function startOf({ lock, standing }: Finding, history: readonly HistoryEntry[]): string | undefined {
  const node = standing === "foreign" ? undefined : ownerOf(lock)?.node;
  const isItsStart = (entry: HistoryEntry): boolean =>
    entry.type === "operation" && entry.action === "start" && entry.node === node && entry.resource === lock.resource;
  return history.findLast(isItsStart)?.at;
}

/** `id` names a volume, for all that is unaccounted for on it, or one lock. `evict` allows for strangers that run. */
export async function planBreak(client: Client, id: string, { evict = false }): Promise<BreakPlan> {
  const { findings, read, gaps, volume } = await surveyOf(client, id, client.deadline(), "breaking");
  const named = volume === undefined ? requireOneNamed(findings, gaps, id) : undefined;
  const name = volume ?? named?.site.id ?? id;
  const all = findings.filter(({ site }) => site.id === name);
  const ownGaps = gaps.filter((gap) => gap.id === name);
  if (!read.has(name) || (all.length === 0 && ownGaps.length > 0)) {
    throw new SystoleError("failed", `${describeGaps(ownGaps).join(" ")} ${UNCHANGED}`);
  }
  // A lock goes only together with whoever may write under it.
  const isMeant = (finding: Finding): boolean => !named || finding === named || finding.lock.kind !== "advisory";
  const condemned = all.filter(isUnaccountedFor).filter(isMeant);
  const rightful = named ?? (condemned.length === 0 ? all[0] : undefined);
  if (rightful && isAccountedFor(rightful)) throw refusal(rightful);
  for (const finding of condemned) requireBreakable(finding, evict);
  return { volume: name, condemned, spared: all.filter((finding) => !condemned.includes(finding)), gaps: ownGaps };
}

/** The plan is judged once more, as the operator may have thought it over for long. */
export async function breakLocks(client: Client, { volume, condemned }: BreakPlan): Promise<void> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  for (const finding of condemned) {
    const verdict = judgeLock(finding.lock, finding.beside, finding.site, overview, client.cluster);
    if (isAccountedFor(verdict)) throw refusal({ ...finding, ...verdict });
  }
  for (const [beside, { site, seenBy }] of new Map(condemned.map((finding) => [finding.beside, finding]))) {
    const locks = condemned.filter((finding) => finding.beside === beside).map(({ lock }) => lock);
    const [reading] = (await client.send(seenBy, { type: "break", site, locks }, deadline))?.readings ?? [];
    const advice = `"systole volume locks ${volume}" shows what is left.`;
    if (!reading) throw new SystoleError("timeout", `${seenBy} did not answer in time. ${advice}`);
    if ("trouble" in reading) throw new SystoleError("failed", `On ${seenBy}, ${reading.trouble}. ${advice}`);
  }
  const broken = new Set(condemned.map(keyOfFinding));
  await client.withAudit(deadline, async (audit) => {
    await audit.writeSuspects((await audit.readSuspects()).filter(({ key }) => !broken.has(key)));
  });
}

function requireOneNamed(findings: readonly Finding[], gaps: readonly Gap[], name: string): Finding {
  const named = findings.filter(({ lock }) => lock.name === name && name !== "");
  const volumes = [...new Set(named.map(({ site }) => site.id))];
  if (volumes.length > 1) {
    throw new SystoleError("usage", `${quote(name)} is on ${volumes.join(", ")}. Name one of these instead.`);
  }
  if (named[0]) return named[0];
  const known = findings.flatMap(({ site, lock }) => [site.id, lock.name]);
  throw noSuch("volume or lock", name, known, ['"systole volume locks" lists them.', ...describeGaps(gaps)].join(" "));
}

function requireBreakable({ site, lock, standing, seenBy }: Finding, evict: boolean): void {
  const refuse = (why: string): SystoleError => new SystoleError("failed", `${why} ${UNCHANGED}`);
  if (lock.kind === "flock") {
    const holder = ownerOf(lock) ? `a process of ${holderOf(lock)}` : holderOf(lock);
    throw refuse(`As ${seenBy} sees it, ${holder} still locks ${lock.address}. A flock ends only with its process.`);
  }
  if (lock.kind === "watcher" && standing === "foreign" && !evict) {
    throw refuse(
      `${lock.address} has ${site.id} open, and was alive within the last 30 s. ` +
        "Stop it first, or add --evict to make its writes fail.",
    );
  }
}

function refusal({ site, lock, standing, why }: Finding): SystoleError {
  const remedy = {
    held: "Stopping what uses the volume releases it.",
    lost: 'Fence the node, or once it is known to be off, say so with "systole node clearstate".',
  };
  const advice = standing === "held" || standing === "lost" ? remedy[standing] : 'Try again after "systole wait".';
  return new SystoleError("failed", `On ${site.id}, ${describeLock(lock)} stays: ${why}. ${advice} ${UNCHANGED}`);
}

/** For a break, an `id` that is no volume may be a lock's, which can be on any. */
async function surveyOf(
  client: Client,
  id: string | undefined,
  deadline: Deadline,
  purpose: "reading" | "breaking",
): Promise<Survey & { readonly volume?: string }> {
  const known = purpose === "breaking" ? await client.freshStatus(deadline) : await client.status(deadline);
  const { configuration } = await client.storedConfiguration(deadline);
  const all = targetsOf(configuration, known, Date.now());
  const meant = id === undefined ? [] : targetsNamed(configuration, all, id);
  if (id !== undefined && meant.length === 0 && purpose === "reading") {
    const names = all.map(({ site }) => site.id);
    throw noSuch("lockable volume", id, names, '"systole volume locks" lists them.');
  }
  // Errands end early enough to leave time for saying which were not answered.
  const errandDeadline = deadline.share(0.8);
  const surveyor: Surveyor = {
    cluster: client.cluster,
    overview: () => (known.quorum ? client.freshStatus(deadline) : client.status(deadline)),
    send: (node, task) => client.send(node, task, errandDeadline),
  };
  return { ...(await surveyLocks(surveyor, meant.length > 0 ? meant : all, known)), volume: meant[0]?.site.id };
}

/** By a resource's id, a volume's name or `pv/NAME`, or a bound claim's key or `pvc/KEY`. */
function targetsNamed(configuration: Configuration, targets: readonly Target[], id: string): readonly Target[] {
  const inventory = inventoryOf(configuration);
  const ofResource = targets.filter(({ site }) => site.resource === id);
  if (ofResource.length > 0) return ofResource;
  const claim = findItem(inventory, "claims", id.replace(/^pvc\//, ""));
  const volume = findItem(inventory, "volumes", id.replace(/^pv\//, "")) ?? (claim && volumeOf(inventory, claim));
  return volume ? targets.filter(({ site }) => site.resource === volumePartId(volume.name, "lock")) : [];
}
