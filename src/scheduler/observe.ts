// The first stage: join the configuration and the status into nodes and instances.
import type {
  Clone as ConfiguredClone,
  Configuration,
  Group as ConfiguredGroup,
  Primitive,
} from "../cib/configuration.ts";
import { parentsOf } from "../cib/resources.ts";
import { clusterSettings, resourceSettings } from "../cib/settings.ts";
import type { ClusterStatus } from "../cib/status.ts";
import { type Resource, blueprintOf } from "./blueprint.ts";
import { nodesOf } from "./nodes.ts";
import { Scores } from "./scores.ts";
import { type Lane, dealSightings, readRecords } from "./sightings.ts";
import type { Clone, Cluster, Group, Instance, Node, Replica } from "./state.ts";

/** What has been counted so far. */
interface Census {
  readonly configuration: Configuration;
  readonly nodes: readonly Node[];
  readonly laneOf: (name: string) => Lane;
  readonly instances: Instance[];
  readonly groups: Group[];
  readonly byConfiguredId: Map<string, Instance[]>;
}

export function observe(configuration: Configuration, status: ClusterStatus, now: number): Cluster {
  const nodes = nodesOf(configuration, status);
  const { lanes, laneOf } = readRecords(configuration, nodes);
  const census: Census = { configuration, nodes, laneOf, instances: [], groups: [], byConfiguredId: new Map() };
  const clones: Clone[] = [];
  for (const resource of configuration.resources) {
    if (resource.kind === "clone") clones.push(addClone(census, resource));
    else addInstances(census, resource, undefined);
  }
  for (const { first, then } of status.formerDependencies) for (const name of [first, then]) laneOf(name);
  const removed = [...lanes.values()].filter(({ instances }) => instances.length === 0);
  for (const { name } of removed.sort((a, b) => (a.name < b.name ? -1 : 1))) addInstance(census, name, undefined);
  dealSightings(configuration, lanes, clones);

  for (const dependency of status.formerDependencies) {
    for (const first of laneOf(dependency.first).instances) {
      for (const then of laneOf(dependency.then).instances) {
        first.formerlyNeededBy.push(then);
        then.formerlyNeeded.push(first);
      }
    }
  }
  const instancesOf = (id: string): Instance[] => census.byConfiguredId.get(id) ?? [];
  return {
    configuration,
    settings: clusterSettings(configuration),
    quorum: status.quorum,
    now,
    nodes,
    tickets: new Map(status.tickets?.map((ticket) => [ticket.name, ticket])),
    instances: census.instances,
    groups: census.groups,
    clones,
    instancesOf,
    recheckAt: undefined,
  };
}

/** An anonymous clone has a replica for each node that runs it, even if that makes more than it is to have. */
function addClone(census: Census, configured: ConfiguredClone): Clone {
  const { configuration, nodes, laneOf } = census;
  const { id, child } = configured;
  const settings = resourceSettings(configuration, configured, []);
  const size = settings.cloneMax ?? nodes.length;
  const clone: Clone = { id, settings, size, replicas: [], scores: new Scores(nodes), incumbents: [] };

  const primitives = child.kind === "group" ? child.members : [child];
  const hosts = new Set(settings.globallyUnique ? [] : primitives.flatMap((primitive) => laneOf(primitive.id).hosts));
  const needed = settings.globallyUnique ? size : Math.max(Math.min(size, nodes.length), hosts.size);
  // A clone of no size still has a replica, to carry the reason why nothing runs.
  for (let number = 0; number < Math.max(1, needed); number++) {
    const replica: Replica = { clone, number, members: [] };
    clone.replicas.push(replica);
    for (const member of addInstances(census, child, replica)) {
      replica.members.push(member);
      file(census, id, member);
    }
  }
  return clone;
}

function addInstances(census: Census, resource: Primitive | ConfiguredGroup, replica: Replica | undefined): Instance[] {
  const { configuration } = census;
  const { resources } = blueprintOf(configuration);
  const add = ({ id }: Primitive, group?: Group): Instance => {
    const instance = addInstance(census, id, resources.get(id), group, replica);
    file(census, id, instance);
    return instance;
  };
  if (resource.kind === "primitive") return [add(resource)];

  const settings = resourceSettings(configuration, resource, parentsOf(configuration, resource.id));
  const group: Group = { id: resource.id, settings, members: [] };
  census.groups.push(group);
  for (const primitive of resource.members) {
    const member = add(primitive, group);
    group.members.push(member);
    file(census, group.id, member);
  }
  return group.members;
}

function file({ byConfiguredId }: Census, id: string, instance: Instance): void {
  const filed = byConfiguredId.get(id);
  if (filed) filed.push(instance);
  else byConfiguredId.set(id, [instance]);
}

const everywhere = (): boolean => true;

function addInstance(census: Census, name: string, resource?: Resource, group?: Group, replica?: Replica): Instance {
  const id = replica ? `${name}:${replica.number}` : name;
  const lane = census.laneOf(replica?.clone.settings.globallyUnique ? id : name);
  const instance: Instance = {
    id,
    lane: lane.name,
    resource,
    group,
    replica,
    primaries: [],
    dependents: [],
    formerlyNeededBy: [],
    formerlyNeeded: [],
    records: lane.records,
    sightings: [],
    discoverable: everywhere,
    copies: [],
    strays: [],
    home: undefined,
    veto: undefined,
    hold: undefined,
    pinnedBy: undefined,
    unseen: false,
    promotionVeto: undefined,
    scores: new Scores(census.nodes),
    ownTotals: [],
    tied: [],
    choice: undefined,
    node: undefined,
    promoted: false,
    candidacy: undefined,
    role: "Stopped",
    promotes: false,
    demoteCause: undefined,
    promotionBarredBy: undefined,
    unpromotedBy: undefined,
    migration: undefined,
    starts: false,
    stopCause: undefined,
    barredBy: undefined,
    downCause: undefined,
    obstacle: undefined,
    wait: undefined,
  };
  lane.instances.push(instance);
  census.instances.push(instance);
  return instance;
}
