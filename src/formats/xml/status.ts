// Reads a CIB's status section into what the scheduler knows. Each node is settled as its element ends.
import type { Configuration } from "../../cib/configuration.ts";
import { primitivesOf } from "../../cib/resources.ts";
import { clusterSettings, nodeSettings } from "../../cib/settings.ts";
import { type ClusterStatus, isActive, type NodeStatus, type TicketState } from "../../cib/status.ts";
import { SECOND_MS } from "../../cib/values.ts";
import { ENTRY_ATTRIBUTES, wholeNumber } from "./status-history.ts";
import { isSet, MEMBERSHIP_ATTRIBUTES, stateOf } from "./status-membership.ts";
import { withBrokenMigrations } from "./status-migrations.ts";
import { type History, isFailureAttribute, isManaged, laneOf, lastActsOf, recordsOf } from "./status-records.ts";
import { scan, type Tag } from "./status-scanner.ts";

/** All that one `node_state` holds. */
interface Report {
  readonly tag: Tag | undefined;
  readonly attributes: Map<string, string>;
  readonly histories: History[];
}

const WANTED = new Set([
  ...["id", "uname", "name", "value", "class", "provider", "type", "shutdown-lock"],
  ...["granted", "standby", "last-granted"],
  ...MEMBERSHIP_ATTRIBUTES,
  ...ENTRY_ATTRIBUTES,
]);

/** Attributes that the status has fields for. */
const ABSORBED = new Set(["shutdown", "terminate", "#node-unfenced", "#cores", "#memory-bytes"]);

/**
 * `header` holds the attributes of `<cib>`. Records carry no parameters, so each counts as run with those of the
 * configuration. Throws `MalformedXml`.
 */
export function readStatus(
  text: string,
  configuration: Configuration,
  header: Readonly<Record<string, string | undefined>>,
  now: number,
): ClusterStatus {
  const namesById = new Map(configuration.nodes.map(({ id, name }) => [id ?? name, name]));
  const nodes = new Map<string, NodeStatus>();
  const tickets: TicketState[] = [];
  const lastActs = new Map<string, ReadonlyMap<string, number>>();
  let report = emptyReport(undefined);

  scan(text, {
    wanted: WANTED,
    open(tag, path) {
      const parent = path.at(-1);
      if (tag.name === "lrm_rsc_op" && parent === "lrm_resource") report.histories.at(-1)?.operations.push(tag);
      else if (tag.name === "lrm_resource") report.histories.push({ id: tag.get("id") ?? "", tag, operations: [] });
      else if (tag.name === "nvpair" && path[2] === "transient_attributes") addAttribute(report, tag);
      else if (tag.name === "node_state" && path.length === 1) report = emptyReport(tag);
      else if (tag.name === "ticket_state") tickets.push(readTicket(tag));
    },
    close(element, path) {
      if (element !== "node_state" || path.length !== 1) return;
      const name = namesById.get(report.tag?.get("id") ?? "") ?? report.tag?.get("uname");
      if (name !== undefined) {
        nodes.set(name, { ...settle(configuration, name, report, now), position: nodes.size });
        lastActs.set(name, lastActsOf(configuration, report.histories));
      }
      report = emptyReport(undefined);
    },
  });

  const leader = namesById.get(header["dc-uuid"] ?? "");
  const members = [...new Set(configuration.nodes.map(({ name }) => name))].map((name) => ({
    ...(nodes.get(name) ?? settle(configuration, name, emptyReport(undefined), now)),
    ...(name === leader && { leads: true as const }),
  }));
  return {
    quorum: isSet(header["have-quorum"]),
    ...(isSet(header["no-quorum-panic"]) && { hadQuorum: true }),
    tickets,
    nodes: withBrokenMigrations(members, (node, lane) => lastActs.get(node)?.get(lane) ?? 0),
    formerDependencies: [],
  };
}

function emptyReport(tag: Tag | undefined): Report {
  return { tag, attributes: new Map(), histories: [] };
}

function addAttribute({ attributes }: Report, tag: Tag): void {
  const name = tag.get("name");
  const value = tag.get("value");
  if (name !== undefined && value !== undefined && !attributes.has(name)) attributes.set(name, value);
}

function readTicket(tag: Tag): TicketState {
  const granted = isSet(tag.get("granted"));
  const wasGranted = granted || tag.get("last-granted") !== undefined;
  return { name: tag.get("id") ?? "", granted, standby: isSet(tag.get("standby")), wasGranted };
}

function settle(configuration: Configuration, name: string, report: Report, now: number): NodeStatus {
  const settings = clusterSettings(configuration);
  const valueOf = (attribute: string): string | undefined =>
    report.attributes.get(attribute) ?? nodeSettings(configuration, name).attributes.get(attribute);
  const requests = { shutdown: isSet(valueOf("shutdown")), terminate: isSet(valueOf("terminate")) };
  const instances = recordsOf(configuration, report.histories, report.attributes, now);

  let state = stateOf(report.tag, requests, settings, now);
  // However politely a node left, what it did not stop may still run.
  const leftRunning = (): boolean =>
    instances.some((each) => isActive(each) && isManaged(configuration, each.resource));
  if (state === "offline" && settings.fencingEnabled && leftRunning()) state = "lost";

  const locks = report.histories
    .filter(({ tag }) => tag.get("shutdown-lock") !== undefined)
    .map(({ id, tag }) => ({
      resource: laneOf(configuration, id),
      since: wholeNumber(tag.get("shutdown-lock")) * SECOND_MS,
    }))
    .filter(({ since }) => since > 0);
  const [cores = 0, memoryBytes = 0] = ["#cores", "#memory-bytes"].map((size) => Number(report.attributes.get(size)));
  return {
    name,
    state,
    leaving: requests.shutdown && state !== "offline",
    fenceable: canFence(configuration),
    ...(isSet(report.attributes.get("#node-unfenced")) && { unfenced: true }),
    ...(locks.length > 0 && { locks }),
    ...(cores > 0 && memoryBytes > 0 && { machine: { cores, memoryBytes } }),
    attributes: plainAttributes(configuration, report),
    instances: state === "offline" ? [] : instances,
  };
}

/** Which nodes a device reaches is for its agent to say, and a file has no agents. */
function canFence(configuration: Configuration): boolean {
  return primitivesOf(configuration).some(({ primitive }) => primitive.agent.class === "stonith");
}

function plainAttributes(configuration: Configuration, { attributes, histories }: Report): Record<string, string> {
  const plain = new Map([...attributes].filter(([name]) => !ABSORBED.has(name) && !isFailureAttribute(name)));
  // Older agents file the promotion score of an anonymous instance under the number that its history has.
  for (const { id } of histories) {
    const score = id.includes(":") ? attributes.get(`master-${id}`) : undefined;
    if (score !== undefined) plain.set(`master-${laneOf(configuration, id)}`, score);
  }
  return Object.fromEntries(plain);
}
