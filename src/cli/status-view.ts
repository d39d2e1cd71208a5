// An overview, laid out for people.
import { readVolumePartId } from "../cib/inventory/names.ts";
import type { TicketState } from "../cib/status.ts";
import { formatScore } from "../cib/values.ts";
import { describeFailure } from "../client/goals.ts";
import { SPELLINGS } from "../client/kinds.ts";
import type { StoreStatus } from "../client/store-status.ts";
import type { InstanceOverview, NodeOverview, Overview, ResourceOverview } from "../cluster/overview.ts";
import { drainLines } from "./drain-view.ts";
import { paint, type Colour, type Line, type Span } from "./output.ts";
import { table } from "./table.ts";
import { localTime } from "./time.ts";
import { windowRow } from "./window-view.ts";

const INDENT = "  ";
const MAX_PENDING_SHOWN = 10;
const MAX_NOTES_SHOWN = 20;

const NODE_COLOURS: Record<NodeOverview["state"], Colour> = {
  online: "green",
  standby: "yellow",
  maintenance: "yellow",
  pending: "yellow",
  lost: "red",
  offline: "dim",
};

type State = InstanceOverview["role"] | "Failed" | "Unknown";

/** In the order in which they are shown. */
const STATES: readonly (readonly [State, Colour])[] = [
  ["Promoted", "green"],
  ["Unpromoted", "green"],
  ["Started", "green"],
  ["Failed", "red"],
  ["Unknown", "red"],
];

export function statusLines(whole: Overview, store?: StoreStatus): Line[] {
  const overview = withoutQuietParts(whole);
  const { nodes, applicants, resources, warnings } = overview;
  const nodeRows = [
    ...nodes.map((node) => nodeRow(node, overview)),
    ...applicants.map((name) => [name, paint("yellow", "joining")]),
  ];
  return [
    headline(overview),
    ...(store ? [storeLine(store)] : []),
    ...section("Nodes", table(nodeRows, INDENT)),
    ...section("Resources", table(resources.length > 0 ? resourceRows(overview) : [["none configured"]], INDENT)),
    ...section("Drains", drainLines(overview)),
    ...section("Volumes and claims", table(noteRows(overview), INDENT)),
    ...section(
      "Node attributes",
      table(
        nodes.flatMap((node) => (node.transient ? [[node.name, transientOf(node)]] : [])),
        INDENT,
      ),
    ),
    ...section("Tickets", table((overview.tickets ?? []).map(ticketRow), INDENT)),
    ...section("Windows", table((overview.windows ?? []).map(windowRow), INDENT)),
    ...section("Failures", table(resources.flatMap(failureRows), INDENT)),
    ...section("Waiting for", pendingLines(overview)),
    ...section(
      "Warnings",
      warnings.map((warning) => [INDENT, paint("yellow", warning)]),
    ),
  ];
}

/** A volume's lock and mount go without saying beside its consumer, unless something is amiss with them. */
function withoutQuietParts(overview: Overview): Overview {
  const consumers = new Map(overview.resources.flatMap((one) => (one.volumes ?? []).map((name) => [name, one])));
  if (consumers.size === 0) return overview;
  const isQuietPart = ({ id, instances, failures }: ResourceOverview): boolean => {
    const { volume = "", part } = readVolumePartId(id) ?? {};
    const consumer = part === "lock" || part === "mount" ? consumers.get(volume) : undefined;
    const isBeside = ({ node, failed }: InstanceOverview): boolean =>
      !failed && consumer?.instances.some((instance) => instance.node === node) === true;
    return consumer !== undefined && failures.length === 0 && instances.every(isBeside);
  };
  return { ...overview, resources: overview.resources.filter((resource) => !isQuietPart(resource)) };
}

/** A pod's reason stands beside its resource. */
function noteRows({ notes = [] }: Overview): Span[][] {
  const rows = notes
    .filter(({ section }) => section !== "pods")
    .map(({ section, key, reason, outlook }) => [
      `${SPELLINGS[section].usual}/${key}`,
      paint(outlook === "failed" ? "red" : "yellow", reason),
    ]);
  const hidden = rows.length - MAX_NOTES_SHOWN;
  return hidden > 0 ? [...rows.slice(0, MAX_NOTES_SHOWN), [`and ${hidden} more: see "systole get pvc,pv -A"`]] : rows;
}

export function nodeRow(node: NodeOverview, { controller, nodes }: Overview): Span[] {
  const releasesDiffer = new Set(nodes.flatMap(({ release }) => release ?? [])).size > 1;
  const notes = [
    node.name === controller && "controller",
    node.witness && "witness",
    node.cordoned && "cordoned",
    node.keepsStore && "store",
    node.watchdog && "watchdog",
    releasesDiffer && node.release !== undefined && `systole ${node.release}`,
    node.away && "away",
    node.departing && "leaving the cluster",
    node.locks && `shutdown-lock keeps ${node.locks.join(", ")} for it`,
    node.unfenceError !== undefined && `unfencing failed: ${node.unfenceError}`,
    node.condemned && "to be fenced",
    node.fenceError !== undefined && `the fence failed: ${node.fenceError}`,
  ];
  const address = nodes.some((other) => other.address !== undefined) ? [node.address ?? ""] : [];
  return [
    node.name,
    paint(NODE_COLOURS[node.state], node.state),
    ...address,
    paint("dim", notes.filter(Boolean).join("; ")),
  ];
}

export function transientOf({ transient = {} }: NodeOverview): string {
  return Object.entries(transient)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

export function ticketRow({ name, granted, standby }: TicketState): Span[] {
  return [
    name,
    granted ? paint("green", "granted") : paint("yellow", "revoked"),
    paint("yellow", standby ? "standby" : ""),
  ];
}

function headline({ quorum, settled, blocked, nodes, resources, version }: Overview): Line {
  const up = nodes.filter(({ state }) => state !== "lost" && state !== "offline").length;
  const running = resources.filter(({ instances }) => instances.some(({ failed, lost }) => !failed && !lost)).length;
  let state = settled ? paint("green", "settled") : paint("yellow", "working");
  if (blocked !== undefined) state = paint("red", "blocked");
  if (!quorum) state = paint("red", "without quorum");
  const counts = `${up} of ${nodes.length} nodes up, ${running} of ${resources.length} resources running`;
  return [paint("bold", "Cluster "), state, `: ${counts}`, paint("dim", ` (configuration version ${version})`)];
}

function storeLine({ primary, address, followers, copies }: StoreStatus): Line {
  const others = copies === undefined ? undefined : copies - 1;
  const count = others === undefined ? `${followers}` : `${followers} of ${others}`;
  const following = `followed by ${count} other ${(others ?? followers) === 1 ? "copy" : "copies"}`;
  const shown = followers < (others ?? 0) ? paint("yellow", following) : following;
  return [paint("bold", "Store "), `primary on ${primary ?? address}, `, others === 0 ? "the only copy" : shown];
}

function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length === 0 ? [] : ["", [paint("bold", title)], ...lines];
}

function resourceRows({ resources, blocked }: Overview): Span[][] {
  return resources.flatMap((resource, index) => {
    const { id, agent, group, clone } = resource;
    const previous = resources[index - 1];
    const groupIndent = clone === undefined ? "" : INDENT;
    const indent = groupIndent + (group === undefined ? "" : INDENT);
    const [first = [], ...others] = stateCells(resource);
    return [
      ...(clone !== undefined && previous?.clone !== clone ? [[clone, paint("dim", kindOfClone(resource))]] : []),
      ...(group !== undefined && previous?.group !== group ? [[groupIndent + group, paint("dim", "group")]] : []),
      [indent + id, paint("dim", agent), ...first, paint("dim", notesOn(resource, blocked))],
      ...others.map((cells) => ["", "", ...cells]),
    ];
  });
}

function kindOfClone({ promotable, unique }: ResourceOverview): string {
  return [unique && "unique", promotable && "promotable", "clone"].filter(Boolean).join(" ");
}

/** A state and its nodes, for each state that an instance is in. */
function stateCells({ id, instances }: ResourceOverview): Span[][] {
  if (instances.length === 0) return [[paint("yellow", "Stopped"), ""]];
  return STATES.flatMap(([state, colour]) => {
    const places = instances
      .filter((instance) => stateOf(instance) === state)
      .map((instance) => (instance.number === undefined ? "" : `${laneOf(id, instance)} on `) + placeOf(instance));
    return places.length > 0 ? [[paint(colour, state), places.join(", ")]] : [];
  });
}

function stateOf({ failed, lost, role }: InstanceOverview): State {
  if (failed) return "Failed";
  return lost ? "Unknown" : role;
}

function laneOf(id: string, { number }: { readonly number?: number }): string {
  return number === undefined ? id : `${id}:${number}`;
}

function placeOf({ node, lost }: InstanceOverview): string {
  return lost ? `${node} (lost)` : node;
}

/** What blocks the whole cluster is said once, among the warnings. */
function notesOn(resource: ResourceOverview, clusterBlocked: string | undefined): string {
  const { managed, removed, reason, blocked, volumes = [] } = resource;
  const uses = volumes.length > 0 && `${volumes.length === 1 ? "volume" : "volumes"} ${volumes.join(", ")}`;
  const why = reason ?? blocked;
  return [removed && "deleted", !managed && "unmanaged", uses, why !== clusterBlocked && why]
    .filter(Boolean)
    .join("; ");
}

function failureRows({ id, failures }: ResourceOverview): Span[][] {
  return failures.map((failure) => [
    laneOf(id, failure),
    paint("dim", localTime(failure.at)),
    `count ${formatScore(failure.count)}`,
    paint("red", describeFailure(failure)),
  ]);
}

function pendingLines({ waitingFor }: Overview): Line[] {
  const hidden = waitingFor.length - MAX_PENDING_SHOWN;
  const shown = [...waitingFor.slice(0, MAX_PENDING_SHOWN), ...(hidden > 0 ? [`and ${hidden} more`] : [])];
  return shown.map((item) => INDENT + item);
}
