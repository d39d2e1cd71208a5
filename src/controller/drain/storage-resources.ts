// Volumes as Pacemaker has them: primitives that lock, map or mount storage, grouped or colocated with what uses it.
import type { Configuration } from "../../cib/configuration.ts";
import { dependenciesOf } from "../../cib/dependencies.ts";
import { memoise } from "../../cib/memoise.ts";
import { agentName, cloneOf, type NestedPrimitive, primitivesOf } from "../../cib/resources.ts";
import { parametersOf } from "../../cib/settings.ts";
import { INFINITY } from "../../cib/values.ts";
import { blueprintOf } from "../../scheduler/blueprint.ts";

export interface StorageResource {
  readonly id: string;
  /** The image, the path, the mount point or the volume group. */
  readonly volume: string;
  /** The services beside it that stop before it does. */
  readonly users: readonly string[];
}

type Namer = (parameters: Readonly<Record<string, string>>) => string | undefined;
type Link = readonly [from: string, to: string];

const imageOf: Namer = ({ pool = "rbd", namespace, pool_namespace = namespace, name }) =>
  name && [pool, pool_namespace, name].filter(Boolean).join("/");

const STORAGE_AGENTS = new Map<string, Namer>([
  ["ocf:systole:rbd", imageOf],
  ["ocf:systole:pv", ({ path }) => path],
  ["ocf:systole:mount", ({ directory }) => directory],
  ["ocf:ceph:rbd", imageOf],
  ["ocf:heartbeat:Filesystem", ({ directory }) => directory],
  ["ocf:heartbeat:LVM-activate", ({ vgname, lvname }) => vgname && [vgname, lvname].filter(Boolean).join("/")],
  ["ocf:heartbeat:LVM", ({ volgrpname }) => volgrpname],
]);

/** Those that a primitive must run with, itself included. What a clone mounts is on every node, and goes nowhere. */
export function storageBeside(configuration: Configuration, id: string): readonly StorageResource[] {
  return storageByMember(configuration).get(id) ?? [];
}

const storageByMember = memoise((configuration: Configuration): ReadonlyMap<string, readonly StorageResource[]> => {
  const isSingle = (id: string): boolean => !cloneOf(configuration, id);
  const volumes = new Map(
    primitivesOf(configuration).flatMap((nested): Link[] => {
      const volume = volumeOf(nested);
      return volume !== undefined && isSingle(nested.primitive.id) ? [[nested.primitive.id, volume]] : [];
    }),
  );
  const mates = neighboursIn(
    blueprintOf(configuration)
      .bondsByPrimary.filter(({ pairing }) => pairing.score >= INFINITY && pairing.attribute === undefined)
      .filter(({ dependent, primary }) => isSingle(dependent) && isSingle(primary))
      .flatMap(({ dependent, primary }): Link[] => [
        [dependent, primary],
        [primary, dependent],
      ]),
  );
  const followers = neighboursIn(dependenciesOf(configuration).map(({ first, then }) => [first, then]));

  const byMember = new Map<string, StorageResource[]>();
  for (const [id, volume] of volumes) {
    const members = reachedFrom(id, mates);
    const users = [...reachedFrom(id, followers)].filter((each) => members.has(each) && !volumes.has(each));
    for (const member of members) byMember.set(member, [...(byMember.get(member) ?? []), { id, volume, users }]);
  }
  return byMember;
});

function volumeOf({ primitive, parents }: NestedPrimitive): string | undefined {
  const nameOf = STORAGE_AGENTS.get(agentName(primitive.agent));
  return nameOf && (nameOf(parametersOf(primitive, parents)) ?? primitive.id);
}

function neighboursIn(links: readonly Link[]): Map<string, string[]> {
  const neighbours = new Map(links.map(([from]) => [from, new Array<string>()]));
  for (const [from, to] of links) neighbours.get(from)?.push(to);
  return neighbours;
}

function reachedFrom(first: string, neighbours: ReadonlyMap<string, readonly string[]>): Set<string> {
  // Iterating a Set visits what is added on the way.
  const reached = new Set([first]);
  for (const id of reached) for (const next of neighbours.get(id) ?? []) reached.add(next);
  return reached;
}
