// The status as XML. Agents read it with grep, so the order of the attributes is part of the format.
import { exitCodeName } from "../../cib/pacemaker.ts";
import { isRunning } from "../../client/simulation/picture.ts";
import type { GroupPicture, NodePicture, PrimitivePicture, ResourcePicture } from "../../client/simulation/picture.ts";
import { markup, type Markup } from "../../formats/xml/markup.ts";
import type { Run } from "./log.ts";
import type { Fence } from "./snapshot.ts";
import { expectedPing, featureSetOf, hasMixedVersions, ticketsOf } from "./facts.ts";
import { isOnline, type FailedRun, type History, type View } from "./view.ts";
import { ctime, isoTime, printable, stateOf, statusName, taskOf } from "./words.ts";

export function statusXml(view: View): Markup[] {
  const { byNode, inactive } = view.display;
  const section = (name: string, shown: boolean, children: () => Markup[], evenIfEmpty = false): Markup[] => {
    const inside = shown ? children() : [];
    return inside.length > 0 || (shown && evenIfEmpty) ? [markup(name, {}, inside)] : [];
  };
  const resources = (): Markup[] => view.resources().map((resource) => resourceXml(view, resource));
  const fences = (): Fence[] => view.fences().filter(({ ok }) => view.has(ok ? "fencing-succeeded" : "fencing-failed"));
  return [
    ...section("summary", true, () => summary(view)),
    ...section("nodes", view.has("nodes"), () => view.nodes.map((node) => nodeXml(view, node)), true),
    ...section("resources", view.has("resources") && (!byNode || inactive === true), resources, true),
    ...section("node_attributes", view.has("attributes"), () => attributesXml(view)),
    ...section(
      "node_history",
      view.has("operations") || view.has("failcounts"),
      () => historiesXml(view),
      hasLogs(view),
    ),
    ...section("failures", view.has("failures"), () => view.failures().map(failureXml)),
    ...section("fence_history", true, () => fences().map(fenceXml)),
    ...section("tickets", view.has("tickets"), () => ticketsXml(view)),
    ...section("bans", view.has("bans"), () => bansXml(view)),
  ];
}

function hasLogs({ snapshot }: View): boolean {
  return snapshot.logs.size > 0;
}

function summary(view: View): Markup[] {
  const { settings, nodes, quorum, now, lastChange } = view.snapshot;
  const dc = nodes.find(({ leads }) => leads);
  const { instances, disabled, blocked } = view.counts();
  const { time = "", user = "", client = "", origin = "" } = lastChange;
  const parts = {
    stack: [markup("stack", { type: view.property("cluster-infrastructure") ?? "unknown" })],
    dc: [
      markup("current_dc", {
        present: dc !== undefined,
        ...(dc && { version: view.property("dc-version") ?? "", name: dc.name, id: dc.id }),
        ...(dc && { with_quorum: quorum, mixed_version: hasMixedVersions(view) }),
      }),
    ],
    times: [markup("last_update", { time: ctime(now) }), markup("last_change", { time, user, client, origin })],
    counts: [
      markup("nodes_configured", { number: nodes.length }),
      markup("resources_configured", { number: instances, disabled, blocked }),
    ],
    options: [
      markup("cluster_options", {
        "stonith-enabled": settings.fencingEnabled,
        "symmetric-cluster": settings.symmetric,
        "no-quorum-policy": settings.noQuorumPolicy === "fence" ? "suicide" : settings.noQuorumPolicy,
        "maintenance-mode": settings.maintenance,
        "stop-all-resources": settings.stopAll,
        "stonith-timeout-ms": settings.fenceTimeoutMs,
        "priority-fencing-delay-ms": 0,
      }),
    ],
  };
  return (["stack", "dc", "times", "counts", "options"] as const).flatMap((name) =>
    view.has(name) ? parts[name] : [],
  );
}

function nodeXml(view: View, node: NodePicture): Markup {
  const running = view.runningOn(node);
  const attributes = {
    name: node.name,
    id: node.id,
    online: isOnline(node),
    standby: node.standby !== undefined || node.state === "pending",
    standby_onfail: node.standby === "after-failure",
    maintenance: node.maintenance,
    pending: node.state === "pending",
    unclean: node.unclean,
    health: node.health,
    feature_set: featureSetOf(view, node),
    shutdown: node.leaving,
    expected_up: view.snapshot.logs.get(node.name)?.expectedUp ?? false,
    is_dc: node.leads,
    resources_running: running.length,
    type: "member",
  };
  return markup(
    "node",
    attributes,
    view.display.byNode ? running.filter((each) => view.shows(each)).map(primitiveXml) : [],
  );
}

export function resourceXml(view: View, resource: ResourcePicture): Markup {
  if (resource.kind !== "clone") return copyXml(view, resource);
  const { id, promotable, unique, managed, disabled, targetRole, children } = resource;
  return markup(
    "clone",
    {
      id,
      multi_state: promotable,
      unique,
      managed,
      disabled,
      failed: false,
      failure_ignored: false,
      target_role: targetRole,
    },
    children.filter((child) => view.shows(child)).map((child) => copyXml(view, child)),
  );
}

function copyXml(view: View, resource: PrimitivePicture | GroupPicture): Markup {
  if (resource.kind === "primitive") return primitiveXml(resource);
  const { id, children, managed, disabled } = resource;
  const shown = children.filter((child) => view.shows(child)).map(primitiveXml);
  return markup("group", { id, number_resources: children.length, managed, disabled }, shown);
}

function primitiveXml(primitive: PrimitivePicture): Markup {
  const { id, agent, targetRole, orphaned, blocked, managed, failed, failureIgnored, nodes, lockedTo } = primitive;
  return markup(
    "resource",
    {
      ...{ id, resource_agent: agent, role: stateOf(primitive), target_role: targetRole, active: isRunning(primitive) },
      ...{ orphaned, blocked, managed, failed, failure_ignored: failureIgnored, nodes_running_on: nodes.length },
      locked_to: lockedTo?.name,
    },
    nodes.map((node) => markup("node", { name: node.name, id: node.id, cached: isOnline(node) })),
  );
}

function attributesXml(view: View): Markup[] {
  return view.attributes().map(({ node, pairs }) =>
    markup(
      "node",
      { name: node.name },
      pairs.map(([name, value]) => markup("attribute", { name, value, expected: expectedPing(view, node, name) })),
    ),
  );
}

function historiesXml(view: View): Markup[] {
  const historyXml = ({ lane, threshold, failCount, lastFailure, runs }: History): Markup =>
    markup(
      "resource_history",
      {
        ...{ id: lane, orphan: false, "migration-threshold": threshold, "fail-count": failCount || undefined },
        "last-failure": lastFailure && ctime(lastFailure),
      },
      view.has("operations") ? runs.map(runXml) : [],
    );
  return view.histories().map(({ node, histories }) => markup("node", { name: node.name }, histories.map(historyXml)));
}

function runXml(run: Run): Markup {
  const inMs = (amount: number | undefined): string | undefined => (amount === undefined ? undefined : `${amount}ms`);
  return markup("operation_history", {
    ...{ call: run.call, task: taskOf(run), rc: run.rc, rc_text: exitCodeName(run.rc) },
    interval: inMs(run.intervalMs || undefined),
    "last-rc-change": run.at && ctime(run.at),
    "exec-time": inMs(run.execMs),
    "queue-time": inMs(run.queueMs),
  });
}

function failureXml(run: FailedRun): Markup {
  const { key, node, rc, exitReason = "none", call, at, queueMs = 0, execMs = 0, intervalMs, action } = run;
  return markup("failure", {
    ...{ op_key: key, node, exitstatus: exitCodeName(rc), exitreason: printable(exitReason), exitcode: rc, call },
    status: statusName(run),
    ...(at && { "last-rc-change": isoTime(at), queued: queueMs, exec: execMs, interval: intervalMs, task: action }),
  });
}

export function fenceXml({ action, target, node, ok, error, at }: Fence): Markup {
  return markup("fence_event", {
    ...{ action, target, client: "systole", origin: node, status: ok ? "success" : "failed" },
    ...{ "exit-reason": error && printable(error), delegate: node, completed: isoTime(Date.parse(at)) },
  });
}

function ticketsXml(view: View): Markup[] {
  return ticketsOf(view).map(({ name, granted, standby, grantedAt }) =>
    markup("ticket", {
      ...{ id: name, status: granted ? "granted" : "revoked", standby },
      "last-granted": grantedAt && ctime(grantedAt),
    }),
  );
}

function bansXml(view: View): Markup[] {
  return view
    .bans()
    .map(({ id, resource, node, score, promotedOnly }) =>
      markup("ban", { id, resource, node, weight: score, "promoted-only": promotedOnly, master_only: promotedOnly }),
    );
}
