// Which ledgers could still win a roll call, going by what is on the disks.
import { majorityOf, type Ledger } from "../../src/cluster/ledger.ts";
import { isNewer } from "../../src/cluster/revision.ts";
import type { Machine } from "./machine.ts";

interface Electorate {
  readonly ledger: Ledger;
  /** Those of its members that hold nothing newer, which a candidate would adopt in its place. */
  readonly voters: readonly Machine[];
  readonly needed: number;
}

/** Describes two sets of machines that have none in common, and could each elect a controller. */
export function twoMajorities(machines: readonly Machine[]): string | undefined {
  const electorates = [...new Set(machines.map(({ disk }) => disk.ledger))]
    .map((ledger) => electorateOf(ledger, machines))
    .filter(({ voters, needed }) => voters.length >= needed);
  for (const a of electorates) {
    const b = electorates.find(({ voters, needed }) => new Set([...a.voters, ...voters]).size >= a.needed + needed);
    if (b) return `${describe(a)}, and ${describe(b)}`;
  }
  return undefined;
}

function electorateOf(ledger: Ledger, machines: readonly Machine[]): Electorate {
  const voters = machines.filter(
    (machine) =>
      ledger.members.some((member) => machine.holds(member)) && !isNewer(machine.disk.ledger.stamp, ledger.stamp),
  );
  return { ledger, voters, needed: majorityOf(ledger.members.length) };
}

function describe({ ledger: { stamp }, voters, needed }: Electorate): string {
  return `${needed} of ${voters.map(({ name }) => name).join(", ")} under ledger ${stamp.era}.${stamp.serial}`;
}
