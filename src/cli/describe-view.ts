// One object of the inventory, laid out for people.
import { coveredBy, coversPod } from "../cib/inventory/budgets.ts";
import { consumersOfClaim } from "../cib/inventory/consumers.ts";
import { claimOf, volumeOf } from "../cib/inventory/lookup.ts";
import { keyOf, podId } from "../cib/inventory/names.ts";
import { hostPathOf } from "../cib/inventory/parts.ts";
import type { Item, Section } from "../cib/inventory/schema.ts";
import type { Labels } from "../cib/inventory/selector-schema.ts";
import type { PodSpec, PodTerm, PodVolume, Probe } from "../cib/inventory/workload-schema.ts";
import { HIDDEN, shownValue } from "../cib/secrets.ts";
import type { Description } from "../client/descriptions.ts";
import { namespaceOf } from "../client/selection.ts";
import { isReady, membersOf, nodeOf, reasonFor } from "../client/standing.ts";
import { resourceIn, type Stock } from "../client/stock.ts";
import { explanationLines } from "./explain.ts";
import { historyRow } from "./history.ts";
import { modesText, NONE, pairsOf, selectorText, sourceText, standingCell, termsText } from "./inventory-cells.ts";
import { paint, type Line, type Span } from "./output.ts";
import { table } from "./table.ts";
import { localTime } from "./time.ts";

const LONGEST_VALUE = 120;

/** A list takes a line for each item. A field that is undefined or an empty list is left out. */
type Fields = Readonly<Record<string, Span | Span[] | undefined>>;

const FIELDS: { readonly [S in Section]: (item: Item<S>, stock: Stock) => Fields } = {
  classes: (item) => ({
    Provisioner: item.provisioner,
    Parameters: shownPairs(item.parameters),
    Default: item.isDefault ? "yes" : "no",
    "Binding Mode": item.bindingMode,
    "Reclaim Policy": item.reclaimPolicy,
    "Mount Options": shownOptions(item.mountOptions),
    "Allowed Nodes": termsText(item.allowedNodes),
  }),
  volumes(item, { inventory }) {
    const { claimRef, source } = item;
    const tie = claimOf(inventory, item) ? "" : claimRef?.uid === undefined ? " (reserved)" : ` (uid ${claimRef.uid})`;
    return {
      Claim: claimRef ? `${claimRef.namespace}/${claimRef.name}${tie}` : NONE,
      StorageClass: item.storageClass,
      Capacity: item.capacity,
      "Access Modes": modesText(item.accessModes),
      VolumeMode: item.volumeMode,
      "Reclaim Policy": item.reclaimPolicy,
      Source: [sourceText(source), ...(source.type === "rbd" ? shownPairs(source.options) : [])],
      Provisioned: item.provisioned && (item.provisioned === "made" ? "by systole" : "being made by systole"),
      "Mount Options": shownOptions(item.mountOptions),
      "Node Affinity": termsText(item.nodeAffinity),
    };
  },
  claims(item, { inventory, configuration }) {
    const volume = volumeOf(inventory, item);
    const users = consumersOfClaim(configuration, keyOf(item)).map(({ id, pod }) => pod?.name ?? id);
    return {
      Volume: volume?.name ?? (item.volumeName === undefined ? NONE : `${item.volumeName} (asked for)`),
      StorageClass: item.storageClass ?? NONE,
      Request: item.request,
      Capacity: volume?.capacity,
      "Access Modes": modesText(item.accessModes),
      VolumeMode: item.volumeMode,
      Selector: selectorText(item.selector),
      "Path on Node": volume && hostPathOf(volume, item),
      "Used By": users.length > 0 ? users : NONE,
    };
  },
  sets(set, stock) {
    const pods = membersOf(stock, set);
    return {
      Selector: selectorText(set.selector),
      Replicas: `${set.replicas} desired, ${pods.length} made, ${pods.filter((pod) => isReady(stock, pod)).length} ready`,
      "Pod Management": set.podManagement,
      "Update Strategy": set.update + (set.partition > 0 ? `, from ordinal ${set.partition}` : ""),
      "Claim Templates": set.claimTemplates.map(({ name, request, accessModes, storageClass }) =>
        [`${name}: ${request}`, modesText(accessModes), storageClass].filter(Boolean).join(", "),
      ),
      "Claim Retention": `${set.claimsWhenDeleted} when deleted, ${set.claimsWhenScaled} when scaled`,
      ...podFields(set.template.spec),
    };
  },
  pods: (pod, stock) => ({
    Node: nodeOf(stock, pod) ?? NONE,
    "Controlled By": pod.owner && `StatefulSet/${pod.owner.set}`,
    Resource: podId(pod),
    Agent: resourceIn(stock, podId(pod))?.agent,
    Meta: shownPairs(pod.meta ?? {}),
    ...podFields(pod.spec),
  }),
  budgets(budget, stock) {
    const { selector, minAvailable, maxUnavailable } = budget;
    const pods = stock.inventory.pods.filter((pod) => coversPod(budget, pod));
    const podIds = new Set(pods.map(podId));
    const resources = coveredBy(stock.configuration, budget).filter((id) => !podIds.has(id));
    return {
      Selector: selectorText(selector) ?? NONE,
      "Min Available": minAvailable?.toString(),
      "Max Unavailable": maxUnavailable?.toString(),
      Pods: `${pods.length} covered, ${pods.filter((pod) => isReady(stock, pod)).length} ready`,
      Resources: resources.length > 0 ? resources.join(", ") : undefined,
    };
  },
};

export function descriptionLines(stock: Stock, { entry, explanations, events }: Description): Line[] {
  const { name, uid, createdAt, labels, annotations } = entry.item;
  const fields: Fields = {
    Name: name,
    Namespace: namespaceOf(entry.item),
    UID: uid,
    Created: createdAt === undefined ? undefined : localTime(new Date(createdAt).toISOString()),
    Labels: pairsOf(labels),
    Annotations: shownPairs(annotations),
    Status: standingCell(stock, entry),
    Reason: reasonFor(stock, entry),
    ...fieldsOf(stock, entry.section, entry.item),
  };
  const rows = Object.entries(fields).flatMap(([heading, value = []]) =>
    [value].flat().map((cell, index) => [index === 0 ? `${heading}:` : "", cell === "" ? NONE : cell]),
  );
  return [
    ...table(rows),
    ...explanations.flatMap((explanation) => ["", ...explanationLines(explanation)]),
    ...(events.length > 0 ? ["", [paint("bold", "Events:")], ...table(events.map(historyRow), "  ")] : []),
  ];
}

function fieldsOf<S extends Section>(stock: Stock, section: S, item: Item<S>): Fields {
  return FIELDS[section](item, stock);
}

function podFields({ container, ...spec }: PodSpec): Fields {
  const { command = [], args = [] } = container;
  return {
    Image: container.image,
    Command: command.length + args.length > 0 ? commandText([...command, ...args]) : undefined,
    Environment: container.env.map((variable) =>
      "field" in variable ? `${variable.name} from ${variable.field}` : `${variable.name}=${HIDDEN}`,
    ),
    Mounts: container.mounts.map(({ path, volume, readOnly }) => `${path} from ${volume} (${readOnly ? "ro" : "rw"})`),
    Volumes: spec.volumes.map(podVolumeText),
    Readiness: container.readiness && probeText(container.readiness),
    Liveness: container.liveness && probeText(container.liveness),
    Requests: pairsOf(spec.requests),
    "Node Selector": pairsOf(spec.nodeSelector),
    "Node Affinity": termsText(spec.nodeAffinity),
    "Pod Affinity": spec.podAffinity.map(podTermText),
    "Anti-Affinity": spec.podAntiAffinity.map(podTermText),
    Lacks: spec.lacks,
  };
}

/** For reading only: a shell would need more than these quotes. */
function commandText(words: readonly string[]): string {
  return shown("", words.map((word) => (/^\S+$/.test(word) ? word : `'${word}'`)).join(" "));
}

function podVolumeText(volume: PodVolume): string {
  if (volume.type === "emptyDir") return `${volume.name}: emptyDir`;
  return `${volume.name}: ${volume.type} ${volume.type === "claim" ? volume.claim : volume.path}`;
}

function probeText({ check, periodSeconds, timeoutSeconds }: Probe): string {
  const target =
    check.type === "exec"
      ? commandText(check.command)
      : `${check.host ?? ""}:${check.port}${check.type === "http" ? check.path : ""}`;
  return `${check.type} ${target}, every ${periodSeconds}s, timeout ${timeoutSeconds}s`;
}

function podTermText({ selector, topologyKey, weight }: PodTerm): string {
  return `${selectorText(selector) ?? ""} by ${topologyKey}${weight === undefined ? "" : ` (weight ${weight})`}`;
}

function shownOptions(options: readonly string[]): string[] {
  return options.map((option) => shown("", option));
}

function shownPairs(values: Labels): string[] {
  return Object.entries(values).map(([name, value]) => `${name}=${shown(name, value)}`);
}

/** On one line, without its secrets. */
function shown(name: string, value: string): string {
  const text = shownValue(name, value).replace(/\s+/g, " ");
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
