// What is to be shown of a snapshot, and the facts that both the text and the XML draw from it.
import { valuesOf } from "../../cib/attributes.ts";
import { OCF } from "../../cib/ocf.ts";
import { findResource, parentsOf, primitiveIdOf } from "../../cib/resources.ts";
import { resourceSettings } from "../../cib/settings.ts";
import { addScores, INFINITY } from "../../cib/values.ts";
import {
  isRunning,
  primitivesIn,
  type Ban,
  type NodePicture,
  type PrimitivePicture,
  type ResourcePicture,
} from "../../client/simulation/picture.ts";
import type { Run } from "./log.ts";
import type { Section } from "./sections.ts";
import type { Fence, Snapshot } from "./snapshot.ts";

export interface Display {
  readonly sections: ReadonlySet<Section>;
  readonly inactive?: boolean;
  readonly byNode?: boolean;
  readonly detail?: boolean;
  readonly brief?: boolean;
  /** Primitives without their nodes, as crm_resource lists them. */
  readonly hostless?: boolean;
  readonly timing?: boolean;
  /** Failures with their keys and call ids, as `detail` has them too. */
  readonly rawFailures?: boolean;
  /** Every fence, and not only the latest of each kind. */
  readonly allFences?: boolean;
  readonly banPrefix?: string;
  /** Each a name or a tag. */
  readonly node?: string;
  readonly resource?: string;
}

export interface History {
  readonly lane: string;
  readonly threshold: number;
  readonly failCount: number;
  readonly lastFailure: number | undefined;
  readonly runs: readonly Run[];
}

export interface FailedRun extends Run {
  readonly node: string;
  readonly lane: string;
}

const HIDDEN_ATTRIBUTE = /^(#|fail-count-|last-failure-|shutdown|terminate|standby)/;

export class View {
  readonly snapshot: Snapshot;
  readonly display: Display;
  readonly nodes: readonly NodePicture[];
  /** Every instance, whatever the filters say. */
  readonly primitives: readonly PrimitivePicture[];
  readonly #onlyNodes: ReadonlySet<string> | undefined;
  readonly #onlyResources: ReadonlySet<string> | undefined;

  constructor(snapshot: Snapshot, display: Display) {
    this.snapshot = snapshot;
    this.display = display;
    const { tags } = snapshot.configuration;
    const meant = (name: string | undefined): Set<string> | undefined =>
      name === undefined || name === "*" ? undefined : new Set(tags.find(({ id }) => id === name)?.members ?? [name]);
    const named = meant(display.node);
    this.nodes = snapshot.nodes.filter(({ name, id }) => !named || named.has(name) || named.has(id));
    this.#onlyNodes = named && new Set(this.nodes.map(({ name }) => name));
    this.#onlyResources = meant(display.resource);
    this.primitives = snapshot.resources.flatMap(primitivesIn);
  }

  has(section: Section): boolean {
    return this.display.sections.has(section);
  }

  property(name: string): string | undefined {
    const { configuration, impliedProperties } = this.snapshot;
    return impliedProperties?.get(name) ?? valuesOf(configuration.properties).get(name);
  }

  showsNode(name: string): boolean {
    return this.#onlyNodes?.has(name) ?? true;
  }

  /** It, something in it or something around it was asked for, and it is down or runs on a node that was. */
  shows(resource: ResourcePicture): boolean {
    const inside = primitivesIn(resource);
    const hosts = inside.flatMap(({ nodes }) => nodes);
    if (hosts.length > 0 && !hosts.some(({ name }) => this.showsNode(name))) return false;
    const names = [resource, ...(resource.kind === "clone" ? resource.children : [])].map(({ id }) => id);
    return [...names, ...inside.map(({ instanceId }) => instanceId)].some((id) => this.#wants(id));
  }

  #wants(lane: string): boolean {
    const only = this.#onlyResources;
    if (!only) return true;
    const id = primitiveIdOf(lane);
    const around = parentsOf(this.snapshot.configuration, id).map((parent) => parent.id);
    const number = lane.slice(id.length);
    return [id, ...around].some((each) => only.has(each) || only.has(each + number));
  }

  /** The resources at the top. By node, those are left out that the nodes have shown whole. */
  resources(): ResourcePicture[] {
    const { byNode, inactive } = this.display;
    return this.snapshot.resources.filter((resource) => {
      const running = primitivesIn(resource).map(isRunning);
      if (byNode ? running.every(Boolean) : !inactive && !running.includes(true)) return false;
      return this.shows(resource);
    });
  }

  runningOn(node: NodePicture): PrimitivePicture[] {
    const order = [...(this.snapshot.logs.get(node.name)?.runs.keys() ?? [])];
    const places = new Map(order.map((lane, place) => [lane, place]));
    return this.primitives
      .filter(({ nodes }) => nodes.includes(node))
      .sort((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
  }

  counts(): Record<"instances" | "disabled" | "blocked", number> {
    return {
      instances: this.primitives.length,
      disabled: this.primitives.filter(({ disabled }) => disabled).length,
      blocked: this.primitives.filter(({ blocked }) => blocked).length,
    };
  }

  /** Of the nodes that are up and have any. */
  attributes(): { node: NodePicture; pairs: [string, string][] }[] {
    return this.nodes
      .filter(isOnline)
      .map((node) => ({
        node,
        pairs: [...node.attributes]
          .filter(([name]) => !HIDDEN_ATTRIBUTE.test(name))
          .sort(([a], [b]) => (a < b ? -1 : 1)),
      }))
      .filter(({ pairs }) => pairs.length > 0);
  }

  /** With operations, of all that has run any; without, of all that has failed. */
  histories(): { node: NodePicture; histories: History[] }[] {
    const nodes = [...this.snapshot.logs.keys()].flatMap((name) => this.nodes.find((node) => node.name === name) ?? []);
    const matters = ({ runs, failCount }: History): boolean =>
      this.has("operations") ? runs.length > 0 : failCount > 0;
    return nodes
      .filter(isOnline)
      .map((node) => ({ node, histories: this.#historiesOn(node).filter(matters) }))
      .filter(({ histories }) => histories.length > 0);
  }

  #historiesOn({ name, instances }: NodePicture): History[] {
    const { configuration, logs } = this.snapshot;
    const records = new Map(instances.map((record) => [record.resource, record]));
    const lanes = [...(logs.get(name)?.runs ?? [])].filter(([lane]) => this.#wants(lane));
    return lanes.map(([lane, runs]) => {
      const { failures = [] } = records.get(lane) ?? {};
      const resource = findResource(configuration, primitiveIdOf(lane));
      const settings = resource && resourceSettings(configuration, resource, parentsOf(configuration, resource.id));
      const counted = failures.filter(({ count }) => count > 0);
      return {
        lane,
        threshold: settings?.migrationThreshold ?? INFINITY,
        failCount: counted.reduce((sum, { count }) => addScores(sum, count), 0),
        lastFailure: Math.max(0, ...counted.map(({ at }) => at)) || undefined,
        runs: runs.filter(
          ({ action, intervalMs, rc }) =>
            action !== "notify" && !(action === "monitor" && intervalMs === 0 && rc === OCF.notRunning),
        ),
      };
    });
  }

  /** The operations whose failure is still on record. */
  failures(): FailedRun[] {
    return [...this.snapshot.logs].flatMap(([name, { runs }]) => {
      const records = new Map(
        this.nodes.find((node) => node.name === name)?.instances.map((record) => [record.resource, record]),
      );
      return [...runs].flatMap(([lane, all]) =>
        (this.#wants(lane) ? (records.get(lane)?.failures ?? []) : []).flatMap(({ action, intervalMs }) => {
          const run = all.findLast((each) => each.action === action && each.intervalMs === intervalMs && isBad(each));
          return run && !isUnrunnable(run) ? [{ ...run, node: name, lane }] : [];
        }),
      );
    });
  }

  /** The exit code of a probe that showed that the resource cannot run on that node. */
  unrunnable(lane: string, node: NodePicture): number | undefined {
    const failures = node.instances.find(({ resource }) => resource === lane)?.failures;
    return failures?.find(isUnrunnable)?.rc;
  }

  bans(): Ban[] {
    const { banPrefix = "" } = this.display;
    return this.snapshot.bans.filter(({ id, resource }) => id.startsWith(banPrefix) && this.#wants(resource));
  }

  /** Newest first. A failure is history once the same action has worked on that node. */
  fences(): Fence[] {
    const all = (this.snapshot.fences ?? []).filter(({ target }) => this.showsNode(target)).toReversed();
    if (this.display.allFences) return all;
    const seen = new Set<string>();
    return all.filter(({ target, action, ok }) => {
      const isNews = !seen.has(`${target} ${action} ${String(ok)}`) && !seen.has(`${target} ${action} true`);
      seen.add(`${target} ${action} ${String(ok)}`);
      return isNews;
    });
  }
}

/** A node that is joining has no resources yet, but it is there. */
export function isOnline({ state }: NodePicture): boolean {
  return state === "online" || state === "pending";
}

function isBad({ status, rc, expectedRc }: Run): boolean {
  return status > 0 || (status === 0 && rc !== expectedRc);
}

/** A probe that says "invalid parameter" or "not installed" is shown beside the resource, and not as a failure. */
function isUnrunnable({ action, intervalMs, rc }: Pick<Run, "action" | "intervalMs" | "rc">): boolean {
  return action === "monitor" && intervalMs === 0 && (rc === 2 || rc === 5);
}
