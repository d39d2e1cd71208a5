// Resources as crm_mon lists them.
import { exitCodeName } from "../../cib/pacemaker.ts";
import { parseRole } from "../../cib/values.ts";
import { byNodeName, isRunning, primitivesIn } from "../../client/simulation/picture.ts";
import type { ClonePicture, GroupPicture, PrimitivePicture, ResourcePicture } from "../../client/simulation/picture.ts";
import { list, type Item } from "./outline.ts";
import { isOnline, type View } from "./view.ts";
import { plural, stateOf } from "./words.ts";

export function resourceItems(view: View): Item[] {
  const { brief, byNode, inactive } = view.display;
  const resources = view.resources();
  if (!brief || byNode) return resources.flatMap((resource) => resourceItem(view, resource));
  const primitives = view.snapshot.resources.filter((each) => each.kind === "primitive");
  const collectives = resources.filter(({ kind }) => kind !== "primitive");
  return [
    ...briefLines(view, primitives, inactive === true),
    ...collectives.flatMap((resource) => resourceItem(view, resource)),
  ];
}

/** Nothing, if the filters leave nothing of it. */
export function resourceItem(view: View, resource: ResourcePicture): Item[] {
  return resource.kind === "clone" ? cloneItem(view, resource) : copyItem(view, resource);
}

function copyItem(view: View, resource: PrimitivePicture | GroupPicture): Item[] {
  if (resource.kind === "primitive") return [primitiveLine(view, resource)];
  const { inactive, brief } = view.display;
  const { id, children, managed, disabled } = resource;
  const members = children.filter((child) => view.shows(child));
  const items = brief
    ? briefLines(view, members, true)
    : members.filter((member) => inactive || isRunning(member)).map((member) => primitiveLine(view, member));
  const idle = inactive || brief ? 0 : children.filter((child) => !isRunning(child)).length;
  const notes = notesOf({ [`${plural(idle, "member")} inactive`]: idle > 0, unmanaged: !managed, disabled });
  return items.length > 0 ? [list(`Resource Group: ${id}${notes}`, items)] : [];
}

function notesOf(notes: Readonly<Record<string, boolean | undefined>>): string {
  const holding = Object.keys(notes).filter((note) => notes[note]);
  return holding.length > 0 ? ` (${holding.join(", ")})` : "";
}

/** Under its node, it is shown without. */
export function primitiveLine(view: View, primitive: PrimitivePicture, isUnderNode = false): string {
  const { id, agent, nodes, lockedTo, role, failed, blocked, managed, promotable, description } = primitive;
  const node = nodes.length > 1 || isUnderNode ? undefined : (nodes[0] ?? lockedTo);
  const state = failed ? (role === "Promoted" ? "FAILED Promoted" : "FAILED") : stateOf(primitive);
  const notes = notesOf({
    UNCLEAN: node && node.unclean && !isOnline(node),
    LOCKED: node !== undefined && node === lockedTo,
    disabled: primitive.disabled,
    [`target-role:${primitive.targetRole ?? ""}`]: promotable && parseRole(primitive.targetRole ?? "") === "Unpromoted",
    blocked,
    unmanaged: !managed && !blocked,
    "failure ignored": primitive.failureIgnored,
  });
  const words = [primitive.orphaned && "ORPHANED", state, !view.display.hostless && node?.name]
    .filter(Boolean)
    .join(" ");
  const about = description && (isUnderNode || nodes.length > 1) ? ` ${description}` : "";
  const hosts = nodes.length > 1 && !isUnderNode ? ` [ ${nodes.map(({ name }) => name).join(" ")} ]` : "";
  const rc = nodes.length > 0 ? undefined : view.nodes.map((each) => view.unrunnable(id, each)).find(Boolean);
  const why = rc === undefined ? "" : ` (${exitCodeName(rc)}) `;
  return `${id}\t(${agent}):\t ${words}${why}${notes}${about}${hosts}`;
}

/** Replicas that are well are summed up by role. Any other is shown by itself. */
function cloneItem(view: View, clone: ClonePicture): Item[] {
  const { detail, inactive } = view.display;
  const { id, childId, promotable, unique, managed, disabled } = clone;
  const items: Item[] = [];
  const hosts = { promoted: new Array<string>(), others: new Array<string>() };
  let idle = 0;
  for (const child of clone.children.filter((each) => view.shows(each))) {
    const members = primitivesIn(child);
    const [node] = members.flatMap(({ nodes }) => nodes);
    if (unique || detail || members.some(standsOut) || (node && !members.every(isRunning))) {
      if (node || unique || detail) items.push(...copyItem(view, child));
    } else if (!node) idle++;
    else if (node.unclean && !isOnline(node)) items.push(...copyItem(view, child));
    else (members.some(({ role }) => role === "Promoted") ? hosts.promoted : hosts.others).push(node.name);
  }
  const demoted = parseRole(clone.targetRole ?? "") === "Unpromoted" ? "Unpromoted (target-role)" : "Unpromoted";
  const summary = (label: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${label}: [ ${names.toSorted(byNodeName).join(" ")} ]`] : [];
  items.push(...summary("Promoted", hosts.promoted), ...summary(promotable ? demoted : "Started", hosts.others));

  const active = clone.children.filter((child) => primitivesIn(child).some(isRunning));
  if (inactive && !unique && !detail && (idle > 0 || active.length < clone.size)) {
    const taken = new Set(primitivesIn(clone).flatMap(({ nodes }) => nodes));
    const empty = clone.eligible.filter((node) => !taken.has(node) && view.showsNode(node.name));
    const labels = new Map<string, string[]>();
    for (const node of empty) {
      const rc = view.unrunnable(childId, node);
      const label = rc ? `Stopped (${exitCodeName(rc)})` : disabled ? "Stopped (disabled)" : "Stopped";
      labels.set(label, [...(labels.get(label) ?? []), node.name]);
    }
    for (const [label, names] of labels) items.push(...summary(label, names));
  }
  const notes = notesOf({ promotable, unique, unmanaged: !managed, disabled });
  return items.length > 0 ? [list(`Clone Set: ${id} [${childId}]${notes}`, items)] : [];
}

function standsOut({ underWay, orphaned, managed, failed }: PrimitivePicture): boolean {
  return underWay !== undefined || orphaned || !managed || failed;
}

/** How many of each agent run on each node. Under a node, `view` is left out and so is the node's name. */
export function briefLines(
  view: View | undefined,
  primitives: readonly PrimitivePicture[],
  withTotal: boolean,
): string[] {
  const agents = [...new Set(primitives.map(({ agent }) => agent))].sort();
  return agents.flatMap((agent) => {
    const alike = primitives.filter((primitive) => primitive.agent === agent);
    const line = (count: number, where: string): string =>
      `${count}${withTotal ? `/${alike.length}` : ""}\t(${agent}):\tActive${where}`;
    if (!view) return [line(alike.length, " ")];
    const lines = view.snapshot.nodes.flatMap((node) => {
      const count = alike.filter(({ nodes }) => nodes.includes(node)).length;
      return count > 0 ? [line(count, ` ${node.name}`)] : [];
    });
    return lines.length === 0 && withTotal ? [line(0, "")] : lines;
  });
}
