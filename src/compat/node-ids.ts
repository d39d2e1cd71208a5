// Scripts know nodes by Corosync's numbers, and systole by their names.
import { nodeNumbers } from "../cib/pacemaker.ts";
import { requireOwnNode, surroundingsOf } from "../client/local-daemon.ts";
import { chosenNode, type Session } from "./tool.ts";

export async function ownName(session: Session): Promise<string> {
  const known = chosenNode(undefined, session);
  if (known === undefined) requireOwnNode(session.dir);
  return known ?? (await surroundingsOf(session.dir)).name;
}

export function nodeNumbered(numbers: ReadonlyMap<string, number>, id: string): string | undefined {
  return [...numbers].find(([name, number]) => String(number) === id || name === id)?.[0];
}

export async function numbersOf({ dir }: Session): Promise<Map<string, number>> {
  const { members, sections } = await surroundingsOf(dir);
  return nodeNumbers(members, sections.nodes);
}
