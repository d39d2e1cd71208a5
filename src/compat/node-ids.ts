// Scripts know nodes by Corosync's numbers, and systole by their names.
import type { NodeEntry } from "../cib/configuration.ts";
import { requireOwnNode, surroundingsOf } from "../client/local-daemon.ts";
import { chosenNode, type Session } from "./tool.ts";

export async function ownName(session: Session): Promise<string> {
  const known = chosenNode(undefined, session);
  if (known === undefined) requireOwnNode(session.dir);
  return known ?? (await surroundingsOf(session.dir)).name;
}

/** A member has the number that the configuration gives it, or else the lowest that is free. */
export function nodeNumbers(members: readonly string[], entries: readonly NodeEntry[]): Map<string, number> {
  const given = new Map(
    entries.flatMap(({ name, id = "" }) => (/^\d+$/.test(id) ? [[name, Number(id)] as const] : [])),
  );
  const taken = new Set(given.values());
  let last = 0;
  const nextFree = (): number => {
    do last += 1;
    while (taken.has(last));
    return last;
  };
  return new Map(members.map((name) => [name, given.get(name) ?? nextFree()]));
}

export function nodeNumbered(numbers: ReadonlyMap<string, number>, id: string): string | undefined {
  return [...numbers].find(([name, number]) => String(number) === id || name === id)?.[0];
}
