// What would become of a Pacemaker cluster under systole, judged from its CIB or its crm text alone.
import { withValue } from "../../cib/attributes.ts";
import type { Configuration } from "../../cib/configuration.ts";
import { emptyConfiguration, objectIds, primitiveIdOf } from "../../cib/resources.ts";
import { type ClusterStatus, isActive, type NodeStatus } from "../../cib/status.ts";
import type { Draft } from "../../formats/draft.ts";
import { withoutTerminal } from "../../formats/pasted.ts";
import { holdsManifests, readSource } from "../../formats/read.ts";
import { readItem } from "../../formats/read-item.ts";
import { type Aside, setAside } from "../../formats/set-aside.ts";
import { isXml, openingOf, type Source } from "../../formats/source.ts";
import { readCib } from "../../formats/xml/read.ts";
import { SystoleError } from "../errors.ts";
import { rehearse, throwOnSyntaxErrors } from "../load.ts";
import { merge, type Proposal } from "../proposals.ts";
import { withEntry } from "../sections.ts";
import { type Forecast, forecast } from "../simulation/forecast.ts";
import { statusOf } from "../simulation/scene.ts";
import { cautionsFor } from "./cautions.ts";
import { type Omission, sift } from "./sifting.ts";

export interface Survey {
  /** What carries over. */
  readonly configuration: Configuration;
  readonly omissions: readonly Omission[];
  readonly cautions: readonly string[];
  /** What Pacemaker last knew, if the input tells. */
  readonly status: ClusterStatus | undefined;
  /** What systole would do once out of maintenance. Without a status, as if nothing ran. */
  readonly plan: Forecast;
  /** Adds what carries over to a cluster's configuration, in maintenance mode. */
  readonly proposal: Proposal;
}

/** `members` are those of the cluster that is to take it, if there is one yet. */
export async function survey(given: Source, members?: Members, now = Date.now()): Promise<Survey> {
  const plain = withoutTerminal(given);
  requirePacemakers(plain);
  const { source, asides } = setAside(plain);
  const read = readSource(source);
  throwOnSyntaxErrors({ drafts: [read] });
  const seen = statusIn(source, asides, now);
  const strangers = seen?.nodes.filter(({ name }) => asides.some(({ node }) => node === name)) ?? [];

  const resolved = read.resolve(emptyConfiguration());
  const { configuration, omissions } = sift(resolved.configuration, asides, strangers.flatMap(sightingsOn));
  const omitted = new Set(omissions.map(({ id }) => id));
  const problems = resolved.problems.filter(({ subject }) => !omitted.has(subject?.word ?? ""));
  const draft: Draft = { ...read, resolve: () => ({ configuration, problems }) };
  const proposal: Proposal = {
    drafts: [draft],
    lenient: true,
    apply: (current) => {
      const merged = merge(current, [draft]);
      return { ...merged, configuration: inMaintenance(merged.configuration, true) };
    },
  };
  // Pacemaker ran it, whatever the agents' meta-data says.
  const warnings = await rehearse(emptyConfiguration(), proposal, { force: true });

  const status = seen && narrowed(seen, configuration, strangers);
  const cautions = cautionsFor(configuration, { asides, hasStatus: status !== undefined, voters: members?.voters });
  const names = configuration.nodes.length > 0 ? configuration.nodes.map(({ name }) => name) : (members?.hosts ?? []);
  const scene = {
    configuration: inMaintenance(configuration, false),
    status: status ?? idle(names),
    now,
    warnings: [],
  };
  return { configuration, omissions, cautions: [...cautions, ...warnings], status, plan: forecast(scene), proposal };
}

export interface Members {
  /** Those that run resources. */
  readonly hosts: readonly string[];
  readonly voters: number;
}

function requirePacemakers(source: Source): void {
  const expected = 'It takes what "cibadmin --query" or "crm configure show" prints.';
  if (openingOf(source) === undefined) throw new SystoleError("unreadable", `${source.name} is empty. ${expected}`);
  if (!isXml(source.text) && holdsManifests(source)) {
    throw new SystoleError("unreadable", `${source.name} holds manifests: use "systole apply -f". ${expected}`);
  }
}

/** Every set that has the property gets it, since a rule or a score may put any of them in force. */
function inMaintenance(configuration: Configuration, isOn: boolean): Configuration {
  const [name, value] = ["maintenance-mode", String(isOn)];
  const { properties } = withEntry(configuration, { list: "properties" }, name, value);
  return { ...configuration, properties: withValue(properties, name, value) };
}

/** The nodes that were set aside are read too, for what runs on them. */
function statusIn(source: Source, asides: readonly Aside[], now: number): ClusterStatus | undefined {
  const cib = isXml(source.text) ? readCib(source, readItem) : undefined;
  if (!cib?.status?.text.includes("<node_state")) return undefined;
  const strangers = asides.flatMap(({ node }) =>
    node === undefined ? [] : { name: node, attributes: [], utilization: [] },
  );
  const configuration = { ...cib.configuration, nodes: [...cib.configuration.nodes, ...strangers] };
  return statusOf({ ...cib, configuration }, source.name, now);
}

function sightingsOn({ name, instances }: NodeStatus): Omission[] {
  const why = `it runs on ${name}, which does not carry over`;
  return instances.filter(isActive).map(({ resource }) => ({ id: primitiveIdOf(resource), why }));
}

/** systole never hears of what is left behind, and so would not stop it as an orphan. */
function narrowed(
  status: ClusterStatus,
  configuration: Configuration,
  strangers: readonly NodeStatus[],
): ClusterStatus {
  const ids = new Set(objectIds(configuration));
  const nodes = status.nodes
    .filter((node) => !strangers.includes(node))
    .map((node) => ({ ...node, instances: node.instances.filter(({ resource }) => ids.has(primitiveIdOf(resource))) }));
  return { ...status, nodes };
}

function idle(names: readonly string[]): ClusterStatus {
  const blank = { state: "online" as const, leaving: false, fenceable: true, attributes: {}, instances: [] };
  return { quorum: true, nodes: names.map((name) => ({ ...blank, name })), formerDependencies: [] };
}
