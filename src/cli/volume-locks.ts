import type { Command } from "commander";
import { DAY_MS, HOUR_MS, SECOND_MS } from "../cib/values.ts";
import { breakLocks, listLocks, planBreak, type ListedLock, type LockList } from "../client/locks.ts";
import { describeLock } from "../cluster/locks/errands.ts";
import { describeGaps } from "../cluster/locks/survey.ts";
import { addCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { paint, type Line, type Span } from "./output.ts";
import { table } from "./table.ts";

const COLOURS = { held: "green", passing: "cyan", lost: "yellow", stale: "red", foreign: "red" } as const;
const AGE_UNITS = [
  ["d", DAY_MS],
  ["h", HOUR_MS],
  ["m", 60 * SECOND_MS],
] as const;

export function registerLocks(volume: Command): void {
  addCommand(volume, {
    usage: "locks [id]",
    summary: "Show each lock as the storage reports it, with its holder and age",
    details: `It covers every volume, and every ocf:systole:pv or ocf:systole:rbd primitive, unless one is named.
Nothing accounts for a lock that is "stale" or "foreign".`,
    examples: ["systole volume locks", "systole volume locks uploads-disk --json"],
    async run(context, [id]) {
      const list = await listLocks(await context.client(), id);
      context.output.result(list, linesOf(list));
      for (const gap of describeGaps(list.unread)) context.output.warn(gap);
    },
  });
  addCommand<{ evict?: boolean }>(volume, {
    usage: "break <id>",
    summary: "Remove a lock that nothing accounts for",
    details: `The id is that of a volume, a claim or a primitive, for all such locks on it, or the name of one lock.
Whoever may write under the lock is blocklisted in Ceph first. "systole history" records it.
The lock of a node that runs the resource, or that is lost and not fenced, is never broken.`,
    options: { "--evict": "also when a client that is not this cluster's has the image open" },
    examples: ["systole volume break uploads-disk --dry-run", "systole volume break kubelet_lock_magic_host7"],
    run: (context, [id = ""]) => runBreak(context, id),
  });
}

async function runBreak(context: Context<{ evict?: boolean }>, id: string): Promise<void> {
  const { output, options } = context;
  const client = await context.client();
  const plan = await planBreak(client, id, options);
  const { volume, condemned, spared, gaps } = plan;
  for (const gap of describeGaps(gaps)) output.warn(gap);
  if (condemned.length === 0) {
    output.result({ volume, removed: [], blocklisted: [] }, [`${volume} has no lock.`]);
    return;
  }

  const removed = condemned.map(({ lock }) => describeLock(lock));
  const addresses = condemned.flatMap(({ site, lock }) => (site.type === "rbd" && lock.address ? lock.address : []));
  const blocklisted = [...new Set(addresses)];
  const shutOut = blocklisted.length > 0 ? `blocklist ${blocklisted.join(", ")} for ten years, and ` : "";
  const change = `${shutOut}remove from ${volume} ${removed.join(", ")}`;
  if (options.dryRun) return context.sayInstead(change);
  await context.confirm(`This will ${change}. Go on?`);
  await breakLocks(client, plan);

  const { resources } = await client.status();
  const failed = resources.find((each) => each.id === condemned[0]?.site.resource && each.failures.length > 0);
  output.result({ volume, removed, blocklisted }, [
    ...blocklisted.map((address) => `Blocklisted ${address}.`),
    ...removed.map((lock) => `Removed ${lock} from ${volume}.`),
    ...spared.map(({ lock, why }) => `Left ${describeLock(lock)}: ${why}.`),
    ...(failed ? [`Run "systole resource cleanup ${failed.id}" to try its start again.`] : []),
  ]);
}

function linesOf({ locks, free, unread }: LockList): Line[] {
  const seen = new Set([...locks.map(({ volume }) => volume), ...free]);
  const unknown = new Set(unread.map(({ id }) => id).filter((id) => !seen.has(id)));
  const bare = (volume: string, state: Span): Span[] => [volume, "-", "-", "-", state];
  const rows = [
    ...locks.map(rowOf),
    ...free.map((volume) => bare(volume, paint("dim", "free"))),
    ...[...unknown].map((volume) => bare(volume, paint("yellow", "unknown"))),
  ];
  if (rows.length === 0) return ["There is no volume that could be locked."];
  const breakable = new Set(locks.filter(({ accountedFor }) => !accountedFor).map(({ volume }) => volume));
  const advice = [...breakable].map((volume) => `  systole volume break ${volume}`);
  return [
    ...table([["VOLUME", "LOCK", "HOLDER", "AGE", "STATE", "WHY"].map((title) => paint("bold", title)), ...rows]),
    ...(advice.length > 0 ? ["", "To remove what nothing accounts for:", ...advice] : []),
  ];
}

function rowOf({ volume, kind, name, holder, since, firstSeen, standing, why }: ListedLock): Span[] {
  const age = since === undefined ? (firstSeen === undefined ? "unknown" : `>${ageOf(firstSeen)}`) : ageOf(since);
  return [volume, kind === "advisory" ? `${kind} ${name}` : kind, holder, age, paint(COLOURS[standing], standing), why];
}

function ageOf(iso: string): string {
  const ageMs = Math.max(0, Date.now() - Date.parse(iso));
  const [unit, unitMs] = AGE_UNITS.find(([, sizeMs]) => ageMs >= 2 * sizeMs) ?? ["s", SECOND_MS];
  return `${Math.floor(ageMs / unitMs)}${unit}`;
}
