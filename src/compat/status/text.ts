// The status as crm_mon's text.
import type { NodePicture } from "../../client/simulation/picture.ts";
import { expectedPing, featureSetOf, hasMixedVersions, ticketsOf } from "./facts.ts";
import { failureLine, fenceLine, historyItem } from "./history-text.ts";
import { list, type Item, type List } from "./outline.ts";
import { briefLines, primitiveLine, resourceItems } from "./resources-text.ts";
import { isOnline, type View } from "./view.ts";
import { ctime, plural } from "./words.ts";

export function statusText(view: View): List[] {
  const section = (title: string, shown: boolean, items: () => Item[], evenIfEmpty = false): List[] => {
    const inside = shown ? items() : [];
    return inside.length > 0 || (shown && evenIfEmpty) ? [list(title, inside)] : [];
  };
  const fences = (ok: boolean) => (): string[] =>
    view
      .fences()
      .filter((fence) => fence.ok === ok)
      .map(fenceLine);
  const histories = (): Item[] =>
    view.histories().map(({ node, histories }) =>
      list(
        `Node: ${nameOf(view, node)}`,
        histories.map((history) => historyItem(view, history)),
      ),
    );
  const historyTitle = view.has("operations") ? "Operations" : "Migration Summary";
  const failures = (): string[] => view.failures().map((run) => failureLine(view, run));
  return [
    ...summary(view),
    ...section("Node List", view.has("nodes"), () => nodeItems(view)),
    ...(view.has("resources") ? resources(view) : []),
    ...section("Node Attributes", view.has("attributes"), () => attributeItems(view)),
    ...section(historyTitle, view.has("operations") || view.has("failcounts"), histories, view.snapshot.logs.size > 0),
    ...section("Failed Resource Actions", view.has("failures"), failures),
    ...section("Failed Fencing Actions", view.has("fencing-failed"), fences(false)),
    ...section("Tickets", view.has("tickets"), () => ticketLines(view)),
    ...section("Negative Location Constraints", view.has("bans"), () => banLines(view)),
    ...section("Fencing History", view.has("fencing-succeeded"), fences(true)),
  ];
}

function nameOf({ display }: View, { name, id }: NodePicture): string {
  return display.detail && id !== name ? `${name} (${id})` : name;
}

function summary(view: View): List[] {
  const { nodes, now, lastChange } = view.snapshot;
  const { time = "", user, client, origin } = lastChange;
  const change = [user && `by ${user}`, client && `via ${client}`, origin && `on ${origin}`].filter(Boolean);
  const { instances, disabled, blocked } = view.counts();
  const notes = [
    disabled && `${disabled} DISABLED`,
    blocked && `${blocked} BLOCKED from further action due to failure`,
  ];
  const remark = disabled + blocked > 0 ? ` (${notes.filter(Boolean).join(", ")})` : "";
  const parts = {
    stack: [`Stack: ${view.property("cluster-infrastructure") ?? "unknown"}`],
    dc: [`Current DC: ${describeController(view)}`],
    times: [`Last updated: ${ctime(now)}`, ["Last change: ", time, ...change].join(" ")],
    counts: [
      `${plural(nodes.length, "node")} configured`,
      `${plural(instances, "resource instance")} configured${remark}`,
    ],
    options: optionLines(view),
  };
  const items = (["stack", "dc", "times", "counts", "options"] as const).flatMap((name) =>
    view.has(name) ? parts[name] : [],
  );
  return items.length > 0
    ? [{ ...list("Cluster Summary", items), footer: view.has("maint-mode") ? banner(view) : [] }]
    : [];
}

function describeController(view: View): string {
  const { nodes, quorum } = view.snapshot;
  const dc = nodes.find(({ leads }) => leads);
  if (!dc) return "NONE";
  const partition = `${hasMixedVersions(view) ? "MIXED-VERSION " : ""}partition ${quorum ? "with" : "WITHOUT"} quorum`;
  return `${nameOf(view, dc)} (version ${view.property("dc-version") ?? "unknown"}) - ${partition}`;
}

const WITHOUT_QUORUM = {
  stop: "Stop ALL resources",
  freeze: "Freeze resources",
  ignore: "Ignore",
  demote: "Demote promotable resources and stop all other resources",
  fence: "Suicide",
  suicide: "Suicide",
};

function optionLines({ snapshot: { settings } }: View): string[] {
  return [
    `STONITH of failed nodes ${settings.fencingEnabled ? "enabled" : "disabled"}`,
    `Cluster is ${settings.symmetric ? "" : "a"}symmetric`,
    `No quorum policy: ${WITHOUT_QUORUM[settings.noQuorumPolicy]}`,
  ];
}

export function banner({ snapshot: { settings } }: View): string[] {
  if (!settings.maintenance && !settings.stopAll) return [];
  const warning = "*** Resource management is DISABLED ***";
  return settings.maintenance
    ? ["", `              ${warning}`, "  The cluster will not attempt to start, stop or recover services"]
    : ["", `    ${warning}`, "  The cluster will keep all resources stopped"];
}

/** Nodes about which there is nothing to say share a line. */
function nodeItems(view: View): Item[] {
  const { byNode, brief, detail } = view.display;
  const plain = { online: new Array<string>(), OFFLINE: new Array<string>() };
  const items: Item[] = [];
  for (const node of view.nodes) {
    const state = nodeState(view, node);
    const featureSet = detail && featureSetOf(view, node);
    const health = node.health === "green" ? "" : ` (health is ${node.health.toUpperCase()})`;
    const line = `Node ${nameOf(view, node)}: ${state}${health}${featureSet ? `, feature set ${featureSet}` : ""}`;
    if (byNode) {
      const running = view.runningOn(node).filter((primitive) => view.shows(primitive));
      const lines = brief
        ? briefLines(undefined, running, false)
        : running.map((each) => primitiveLine(view, each, true));
      if (!brief || lines.length > 0) items.push(list(line, [list("Resources", lines)]));
    } else if ((state === "online" || state === "OFFLINE") && !health && !detail) {
      plain[state].push(nameOf(view, node));
    } else items.push(line);
  }
  const shared = (label: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${label}: [ ${names.join(" ")} ]`] : [];
  return [...items, ...shared("Online", plain.online), ...shared("OFFLINE", plain.OFFLINE)];
}

function nodeState(view: View, node: NodePicture): string {
  const up = isOnline(node);
  if (node.unclean) return `UNCLEAN (${up ? "online" : "offline"})`;
  if (node.state === "pending") return "pending";
  if (node.standby === "after-failure" && up) return "standby (on-fail)";
  if (node.standby && up) return view.runningOn(node).length > 0 ? "standby (with active resources)" : "standby";
  const mode = node.standby ? "standby" : node.maintenance ? "maintenance" : undefined;
  return up ? (mode ?? "online") : mode ? `OFFLINE (${mode})` : "OFFLINE";
}

function resources(view: View): List[] {
  const { byNode, inactive } = view.display;
  if (byNode && !inactive) return [];
  const [title, kind] = byNode
    ? ["Inactive Resources", "inactive "]
    : inactive
      ? ["Full List of Resources", ""]
      : ["Active Resources", "active "];
  const items = resourceItems(view);
  return [list(title, items.length > 0 ? items : [`No ${kind}resources`])];
}

function attributeItems(view: View): List[] {
  return view.attributes().map(({ node, pairs }) => {
    const lines = pairs.map(([name, value]) => {
      const line = `${name.padEnd(32)}\t: ${value.padEnd(10)}`;
      const expected = expectedPing(view, node, name);
      if (expected === undefined || Number(value) >= expected) return line;
      return `${line}\t: Connectivity is ${Number(value) > 0 ? `degraded (Expected=${expected})` : "lost"}`;
    });
    return list(`Node: ${nameOf(view, node)}`, lines);
  });
}

function ticketLines(view: View): string[] {
  return ticketsOf(view).map(({ name, granted, standby, grantedAt }) => {
    const since = grantedAt === undefined ? "" : ` last-granted="${ctime(grantedAt)}"`;
    return `${name}: ${granted ? "granted" : "revoked"}${standby ? " [standby]" : ""}${since}`;
  });
}

function banLines(view: View): string[] {
  return view.bans().map(({ id, resource, node, promotedOnly }) => {
    const shown = view.snapshot.nodes.find(({ name }) => name === node);
    const role = promotedOnly ? "in Promoted role " : "";
    return `${id}\tprevents ${resource} from running ${role}on ${shown ? nameOf(view, shown) : node}`;
  });
}

/** One line for a monitoring system. */
export function simpleStatus(view: View): string {
  const { nodes } = view.snapshot;
  const offline = nodes.filter((node) => !isOnline(node)).map(({ name }) => `offline node: ${name}`);
  const warnings = [!nodes.some(({ leads }) => leads) && "No DC", offline.join(" ")].filter(Boolean);
  if (warnings.length > 0) return `CLUSTER WARN: ${warnings.join(", ")}`;
  const standby = nodes.filter((node) => node.standby).length;
  const maintenance = nodes.filter((node) => node.maintenance && !node.standby).length;
  const parts = [
    `${plural(nodes.length - standby - maintenance, "node")} online`,
    standby && plural(standby, "standby node"),
    maintenance && plural(maintenance, "maintenance node"),
    `${plural(view.counts().instances, "resource instance")} configured`,
  ];
  return `CLUSTER OK: ${parts.filter(Boolean).join(", ")}`;
}
