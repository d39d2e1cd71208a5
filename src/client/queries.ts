// Questions about one object, which a user names and may have mistyped.
import { membersOf, findResource, objectIds, primitiveIdOf } from "../cib/resources.ts";
import type { HistoryEntry } from "../cluster/history.ts";
import type { Explanation } from "../cluster/requests.ts";
import type { Client } from "./client.ts";
import { noSuch } from "./lookup.ts";
import { requireObserved } from "./observed.ts";

/** For a tag, one explanation for each member. */
export async function explain(client: Client, id?: string, namespace?: string): Promise<readonly Explanation[]> {
  const deadline = client.deadline();
  // A large cluster takes long to put into words, which is better spent here than in the controller.
  if (id === undefined) return (await import("./simulation/explain-scene.ts")).explainLive(client);
  const overview = await client.freshStatus(deadline, "");
  if (id.includes("/") || namespace !== undefined) {
    return (await import("./descriptions.ts")).explainNamed(client, id, namespace, deadline);
  }
  const explanations = await client.explain(id, deadline);
  if (explanations.length === 0) requireObserved(overview, id);
  return explanations;
}

/** What concerns a resource, a group, a clone, a constraint or a node, even one that is gone by now. */
export async function historyOf(client: Client, id?: string): Promise<HistoryEntry[]> {
  const deadline = client.deadline();
  const history = await client.history(deadline);
  if (id === undefined) return history;
  const { configuration } = await client.storedConfiguration(deadline);
  const resource = findResource(configuration, id);
  const names = new Set([id, ...(resource ? membersOf(resource).map((member) => member.id) : [])]);
  const concerns = (subject: string): boolean =>
    names.has(subject) || names.has(primitiveIdOf(subject)) || names.has(MOVED_BY.exec(subject)?.[1] ?? "");
  const entries = history.filter((entry) => subjectsOf(entry).some(concerns));
  if (entries.length > 0 || objectIds(configuration).includes(id)) return entries;
  throw noSuch(
    "resource, constraint or node",
    id,
    new Set([...objectIds(configuration), ...history.flatMap(subjectsOf)]),
  );
}

/** The resource in the id of a constraint that `move` or `ban` left. */
const MOVED_BY = /^cli-(?:prefer|ban)-(.+?)(?:-on-.+)?$/;
/** The object in "added primitive db", "db: target-role=Stopped", "node node1: standby=on" and "claim data: bound to a". */
const SUBJECT_OF_CHANGE =
  /^(?:(?:added|removed|changed) \S+ (\S+)$|(?:(?:node|storage_class|volume|claim|statefulset|pod|budget) )?(\S+): )/;

function subjectsOf(entry: HistoryEntry): string[] {
  switch (entry.type) {
    case "operation":
      return [entry.resource, entry.node];
    case "fence":
      return [entry.target, entry.device];
    case "member":
      return [entry.member];
    case "drain":
      return [entry.member, ...(entry.state === "evicting" || entry.state === "forcing" ? entry.why.split(", ") : [])];
    case "ticket":
      return [entry.ticket];
    case "window":
      return [entry.window, entry.target];
    case "lock":
      return [entry.volume, entry.resource];
    case "controller":
    case "clock":
      return [entry.node];
    case "configuration":
      return entry.changes.flatMap((change) => {
        const match = SUBJECT_OF_CHANGE.exec(change);
        return match?.[1] ?? match?.[2] ?? [];
      });
  }
}
