// A scene as Pacemaker's tools show it: its nodes, and its resources as a tree with every instance of every clone.
import type { Clone, Group, Primitive, Resource, Role } from "../../cib/configuration.ts";
import { OCF } from "../../cib/ocf.ts";
import { NODE_ATTRIBUTES, readOptions } from "../../cib/options.ts";
import { agentName, primitiveIdOf, resourcesOf } from "../../cib/resources.ts";
import { metaOf, resourceSettings } from "../../cib/settings.ts";
import type { InstanceStatus, LaneAction, NodeStatus } from "../../cib/status.ts";
import { parseRole } from "../../cib/values.ts";
import { blueprintOf } from "../../scheduler/blueprint.ts";
import { attributeScore } from "../../scheduler/health.ts";
import { matchesOf } from "../../scheduler/locations.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import type { Cluster, Instance, Node, Sighting } from "../../scheduler/state.ts";

export interface NodePicture extends Pick<NodeStatus, "name" | "state" | "leaving" | "instances"> {
  readonly id: string;
  readonly leads: boolean;
  readonly standby: "asked" | "after-failure" | undefined;
  readonly maintenance: boolean;
  /** It is to be fenced. */
  readonly unclean: boolean;
  readonly health: "green" | "yellow" | "red";
  readonly attributes: ReadonlyMap<string, string>;
}

interface Pictured {
  /** With `:N` in a unique clone, and for a group in any clone. */
  readonly id: string;
  readonly configuredId: string;
  readonly managed: boolean;
  /** Its `target-role`, as it was typed. */
  readonly targetRole: string | undefined;
  readonly disabled: boolean;
}

export interface PrimitivePicture extends Pictured {
  readonly kind: "primitive";
  /** With `:N` in any clone. */
  readonly instanceId: string;
  readonly agent: string;
  readonly description: string | undefined;
  readonly role: Role;
  readonly underWay: LaneAction | undefined;
  readonly nodes: readonly NodePicture[];
  /** The node that `shutdown-lock` keeps it for. */
  readonly lockedTo: NodePicture | undefined;
  readonly promotable: boolean;
  readonly orphaned: boolean;
  readonly blocked: boolean;
  readonly failed: boolean;
  readonly failureIgnored: boolean;
}

export interface GroupPicture extends Pictured {
  readonly kind: "group";
  readonly children: readonly PrimitivePicture[];
}

export interface ClonePicture extends Pictured {
  readonly kind: "clone";
  readonly childId: string;
  readonly promotable: boolean;
  readonly unique: boolean;
  readonly size: number;
  /** The nodes on which it could be running. */
  readonly eligible: readonly NodePicture[];
  readonly children: readonly (PrimitivePicture | GroupPicture)[];
}

export type ResourcePicture = PrimitivePicture | GroupPicture | ClonePicture;

export interface Ban {
  readonly id: string;
  readonly resource: string;
  readonly node: string;
  readonly score: number;
  readonly promotedOnly: boolean;
}

export interface Picture extends Pick<Cluster, "configuration" | "settings" | "quorum" | "tickets" | "now"> {
  readonly nodes: readonly NodePicture[];
  readonly resources: readonly ResourcePicture[];
  readonly bans: readonly Ban[];
}

export function primitivesIn(resource: ResourcePicture): readonly PrimitivePicture[] {
  if (resource.kind === "primitive") return [resource];
  return resource.children.flatMap((child) => (child.kind === "group" ? child.children : [child]));
}

export function isRunning({ nodes }: PrimitivePicture): boolean {
  return nodes.length > 0;
}

/** What is the case, as the plan found it. Nothing that the plan would do shows. */
export function pictureOf({ cluster }: Schedule): Picture {
  const { configuration, settings, quorum, tickets, now } = cluster;
  const nodes = cluster.nodes.map((node) => nodePicture(cluster, node));
  const painter = new Painter(cluster, nodes);
  const configured = configuration.resources.map((resource) => painter.resource(resource));
  const byPriority = new Map(
    configuration.resources.map((each) => [each.id, resourceSettings(configuration, each, []).priority]),
  );
  configured.sort((a, b) => (byPriority.get(b.id) ?? 0) - (byPriority.get(a.id) ?? 0));
  return {
    ...{ configuration, settings, quorum, tickets, now },
    nodes: nodes.toSorted((a, b) => byNodeName(a.name, b.name)),
    resources: [...configured, ...painter.orphans()],
    bans: bansIn(cluster),
  };
}

/** So that node10 comes after node9. */
export function byNodeName(a: string, b: string): number {
  const [left = "", right = ""] = [a, b].map((name) => name.toLowerCase().replace(/\d+/g, (n) => n.padStart(20, "0")));
  return left < right ? -1 : Number(left > right);
}

function nodePicture({ configuration, settings }: Cluster, node: Node): NodePicture {
  const { name, state, leaving, instances, leads = false } = node.status;
  const { attributes, maintenance, closure, fence } = node;
  const asked = readOptions(NODE_ATTRIBUTES, attributes).standby;
  const scores = [...attributes]
    .filter(([attribute]) => attribute.startsWith("#health"))
    .map(([, value]) => COLOURS.get(value.toLowerCase()) ?? attributeScore(settings, value));
  const worst = Math.min(1, ...scores);
  return {
    ...{ name, state, leaving, instances, leads, attributes, maintenance },
    id: configuration.nodes.find((entry) => entry.name === name)?.id ?? name,
    standby: closure?.kind === "standby-after-failure" ? "after-failure" : asked ? "asked" : undefined,
    unclean: fence !== undefined,
    health: settings.nodeHealthStrategy === "none" ? "green" : worst < 0 ? "red" : worst === 0 ? "yellow" : "green",
  };
}

const COLOURS = new Map(Object.entries({ red: -1, yellow: 0, green: 1 }));

/** One that comes from a rule goes by the rule's id. */
function bansIn(cluster: Cluster): Ban[] {
  const applications = [...blueprintOf(cluster.configuration).locations.values()].flat().reverse();
  return applications.flatMap((application) =>
    (["placement", "promotion"] as const).flatMap((purpose) =>
      matchesOf(cluster, application, purpose)
        .filter(({ score }) => score < 0)
        .map(({ node, score, source }): Ban => {
          const rule = source.kind === "location" ? source.rule : undefined;
          const { constraint, resource } = application;
          const id = rule ? (rule.id ?? `${constraint.id}-rule`) : constraint.id;
          return { id, resource, node: node.name, score, promotedOnly: purpose === "promotion" };
        }),
    ),
  );
}

const ROLE_CHANGES = new Set<LaneAction>(["start", "stop", "promote", "demote", "migrate_to", "migrate_from"]);

class Painter {
  readonly #cluster: Cluster;
  /** By the node's index. */
  readonly #nodes: readonly NodePicture[];
  readonly #parents: ReadonlyMap<string, readonly Resource[]>;

  constructor(cluster: Cluster, nodes: readonly NodePicture[]) {
    this.#cluster = cluster;
    this.#nodes = nodes;
    this.#parents = new Map(resourcesOf(cluster.configuration).map(({ resource, parents }) => [resource.id, parents]));
  }

  resource(resource: Resource): ResourcePicture {
    return resource.kind === "clone" ? this.#clone(resource) : this.#copy(resource);
  }

  /** What has left the configuration, and still runs. */
  orphans(): PrimitivePicture[] {
    return this.#cluster.instances
      .filter(({ resource }) => !resource)
      .map((instance) => this.#primitive(undefined, instance, true))
      .filter(isRunning);
  }

  #clone(clone: Clone): ClonePicture {
    const { clones, nodes, instancesOf } = this.#cluster;
    const { size = 0, settings, replicas = [] } = clones.find(({ id }) => id === clone.id) ?? {};
    const children = Array.from({ length: Math.max(size, replicas.length) }, (_, number) =>
      this.#copy(clone.child, { number, members: replicas[number]?.members ?? [], isSurplus: number >= size }),
    );
    const [first] = instancesOf(clone.id);
    return {
      ...this.#common(clone),
      kind: "clone",
      childId: clone.child.id,
      promotable: settings?.promotable ?? false,
      unique: settings?.globallyUnique ?? false,
      size,
      eligible: this.#shown(nodes.filter((node) => first?.discoverable(node) !== false && this.#admits(clone, node))),
      children: children.filter((child, number) => number < size || primitivesIn(child).some(isRunning)),
    };
  }

  #admits({ id }: Clone, node: Node): boolean {
    const { settings, configuration } = this.#cluster;
    const applications = blueprintOf(configuration).locations.get(id) ?? [];
    const names = (each: (typeof applications)[number]): boolean =>
      matchesOf(this.#cluster, each, "placement").some((match) => match.node === node);
    return settings.symmetric || applications.some(names);
  }

  #copy(resource: Primitive | Group, replica?: Numbered): PrimitivePicture | GroupPicture {
    const members = replica?.members ?? this.#cluster.instancesOf(resource.id);
    const paint = (primitive: Primitive, position: number): PrimitivePicture => ({
      ...this.#primitive(primitive, members[position], replica?.isSurplus ?? false),
      instanceId: replica ? `${primitive.id}:${replica.number}` : primitive.id,
    });
    if (resource.kind === "primitive") return paint(resource, 0);
    const id = replica ? `${resource.id}:${replica.number}` : resource.id;
    return { ...this.#common(resource), kind: "group", id, children: resource.members.map(paint) };
  }

  #common(resource: Resource): Pictured {
    const { configuration } = this.#cluster;
    const parents = this.#parents.get(resource.id) ?? [];
    const targetRole = metaOf(configuration, resource, parents).get("target-role");
    const { managed } = resourceSettings(configuration, resource, parents);
    const disabled = parseRole(targetRole ?? "") === "Stopped";
    return { id: resource.id, configuredId: resource.id, managed, targetRole, disabled };
  }

  /** An anonymous clone may ask for more replicas than there are nodes. Those have no instance. */
  #primitive(primitive: Primitive | undefined, instance: Instance | undefined, orphaned: boolean): PrimitivePicture {
    const { lane: id = primitive?.id ?? "", hold, sightings = [], resource } = instance ?? {};
    const common = primitive
      ? this.#common(primitive)
      : { configuredId: primitiveIdOf(id), managed: true, targetRole: undefined, disabled: false };
    const active = sightings.filter((sighting) => sighting.active && !isLeftDown(sighting, instance));
    const records = active.map(({ record }) => record);
    const promotable = resource?.settings.promotable ?? false;
    const blocked = hold !== undefined && BLOCKING.has(hold.kind);
    return {
      ...common,
      kind: "primitive",
      id,
      instanceId: id,
      agent: primitive ? agentName(primitive.agent) : (records[0]?.agent ?? ""),
      description: primitive?.description,
      role: roleOf(records, promotable),
      underWay: records.flatMap(({ pending }) => pending).find((action) => ROLE_CHANGES.has(action)),
      nodes: this.#shown(active.map(({ node }) => node)),
      lockedTo: this.#shown(this.#cluster.nodes.filter((node) => isLocked(node, id)))[0],
      ...{ promotable, orphaned, blocked },
      managed: common.managed && hold === undefined,
      failed: active.some(({ failed }) => failed),
      failureIgnored: sightings.some(({ record, failed }) => record.failed && !failed),
    };
  }

  #shown(nodes: readonly Node[]): NodePicture[] {
    return nodes.flatMap(({ index }) => this.#nodes[index] ?? []);
  }
}

interface Numbered {
  readonly number: number;
  readonly members: readonly Instance[];
  readonly isSurplus: boolean;
}

const BLOCKING = new Set(["blocked", "blocked-for-running-twice", "frozen-for-ticket"]);

function isLocked({ status }: Node, lane: string): boolean {
  return status.state === "offline" && status.locks?.some(({ resource }) => resource === lane) === true;
}

/** A monitor found it stopped, and nobody is going to stop it to be sure. */
function isLeftDown({ failed }: Sighting, instance: Instance | undefined): boolean {
  const isUnmanaged = instance?.resource?.settings.managed === false;
  return isUnmanaged && failed?.action === "monitor" && failed.rc === OCF.notRunning;
}

function roleOf(records: readonly InstanceStatus[], promotable: boolean): Role {
  if (records.length === 0) return "Stopped";
  if (records.some(({ role, failed }) => role === "Promoted" && failed?.action !== "demote")) return "Promoted";
  return promotable ? "Unpromoted" : "Started";
}
