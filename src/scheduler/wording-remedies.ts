// The command that would lift each reason.
import { valuesOf } from "../cib/attributes.ts";
import type { Configuration } from "../cib/configuration.ts";
import { HOSTNAME_LABEL, readVolumePartId } from "../cib/inventory/names.ts";
import type { Requirement } from "../cib/inventory/selector-schema.ts";
import { findResource, parentsOf, primitiveIdOf } from "../cib/resources.ts";
import type { MissingTicket, Origin, Reason } from "./reasons.ts";
import type { Node } from "./state.ts";
import { describeRule } from "./wording-rules.ts";

export interface Remedy {
  readonly command: string;
  /** What to know before running it. */
  readonly caution?: string;
  /** It gives up something that the operator has configured. */
  readonly deletes?: true;
}

/** What a reason is about. */
export interface Setting {
  readonly configuration: Configuration;
  /** A primitive. */
  readonly id: string;
  /** The node that the reason rules out, if it is a term of a score. */
  readonly node?: Node;
}

type Remedies = {
  readonly [Kind in Reason["kind"]]: ((reason: Reason & { kind: Kind }, setting: Setting) => Remedy | undefined) | null;
};

/** Null where it passes by itself, or is only the outcome of another reason. */
const REMEDIES: Remedies = {
  offline: ({ node }) => startNode(node),
  lost: ({ node }, setting) =>
    setting.node ? startNode(node) : run(["node", "clearstate", node], `only once ${node} is certainly off`),
  pending: null,
  leaving: ({ node }, setting) => setting.node && startNode(node),
  standby: ({ node }) => run(["node", "online", node]),
  cordoned: ({ node, draining }) => run(["node", "uncordon", node], draining ? "once its drain has ended" : undefined),
  evicted: ({ node }) => run(["node", "drain", node, "--cancel"]),
  "node-maintenance": ({ node }) => run(["node", "ready", node]),
  terminate: null,
  "fenced-without-quorum": null,
  "fenced-for-ticket": grant,
  "standby-after-failure": cleanUp,
  "fenced-after-failure": null,

  "not-opted-in": (_, { configuration, id, node }) => {
    const top = parentsOf(configuration, id).at(-1)?.id ?? id;
    return node && run(["configure", "location", `${top}-on-${node.name}`, top, "0:", node.name]);
  },
  stickiness: null,
  location: ({ constraint, resource, rule, context = {} }) =>
    isLeftByMove(constraint)
      ? run(["resource", "clear", resource])
      : remove(constraint, rule && describeRule(rule, context) ? "or else mend what its rule tests" : undefined),
  "awaits-node": null,
  "hard-error": cleanUp,
  "failed-too-often": cleanUp,
  health: ({ attribute }, { configuration, id }) =>
    setMeta(
      parentsOf(configuration, id).at(-1)?.id ?? id,
      "allow-unhealthy-nodes",
      "true",
      `or else mend what ${attribute} reports`,
    ),
  "shutdown-lock": ({ node }, { id }) => run(["resource", "refresh", id, node], `once ${node} is down`),
  "not-discovered": ({ constraint }) => remove(constraint),
  "no-capacity": ({ attribute, needed, free }, { node }) => {
    const enough = (node?.capacity.get(attribute) ?? 0) + needed - free;
    return node && run(["node", "utilization", node.name, "set", attribute, `${enough}`], "if it has that much");
  },
  "clone-node-max": null,
  "promotion-score": ({ attribute }, { node }) => node && setPromotionScore(node.name, attribute),
  with: ({ origin }) => drop(origin),
  apart: ({ origin }) => drop(origin),
  dependent: ({ origin }) => drop(origin),

  "label-missing": ({ requirement, node }) => relabel(node, requirement),
  "node-name": null,
  "claim-missing": ({ claim }) => run(["apply", "-f", "FILE"], `with the claim ${claim}`),
  "claim-pending": null,
  "no-volume": null,
  "volume-elsewhere": ({ volume, stranded }) =>
    stranded
      ? { ...run(["volume", "abandon", volume], "only if its node is gone for good: the data is lost"), deletes: true }
      : undefined,
  "volume-held": null,
  "part-banned": ({ part, cause }, setting) => remedyFor(cause, { ...setting, id: part }),
  "claim-taken": ({ user }) => run(["resource", "stop", user]),
  "claim-shared": null,
  sharer: null,
  "pod-affinity": null,
  "pod-anti-affinity": null,
  "host-port": null,
  requests: ({ attribute, needed, free, total, node }) =>
    run(["node", "utilization", node, "set", attribute, `${Math.ceil(total + needed - free)}`], "if it has that much"),
  seat: null,
  "volume-ready": null,
  "tightest-fit": null,
  "preferred-node": null,
  "preferred-pods": null,
  "makes-room": null,
  serves: null,
  deleting: null,
  unused: null,
  lacks: () => run(["apply", "-f", "FILE"], "with a manifest that does without it"),
  "claim-deleting": null,
  binding: null,
  provisioning: null,
  "awaits-turn": null,

  removed: null,
  "target-role": (_, setting) => run(["resource", "start", holderOf("target-role", setting)]),
  "stop-all": () => setProperty("stop-all-resources=false"),
  "no-quorum": restoreQuorum,
  "stopped-for-running-twice": null,
  "clone-max": ({ clone, limit }) => setMeta(clone, "clone-max", `${limit + 1}`),
  "no-ticket": grant,
  "stopped-after-failure": cleanUp,
  misconfigured: (it) => ({ ...cleanUp(it), caution: "after correcting its parameters" }),

  "not-running": null,
  "target-role-unpromoted": (_, setting) => run(["resource", "promote", holderOf("target-role", setting)]),
  "demoted-without-quorum": restoreQuorum,
  "promotion-banned": null,
  "no-promotion-score": ({ attribute, node }) => setPromotionScore(node, attribute),
  "promoted-max": ({ limit }, { configuration, id, node }) => {
    const clone = parentsOf(configuration, id).at(-1)?.id ?? id;
    return limit === 0
      ? setMeta(clone, "promoted-max", "1")
      : node && run(["resource", "move", clone, node.name, "--promoted"]);
  },
  "promoted-node-max": null,
  "role-held": null,
  "demoted-after-failure": cleanUp,

  "cluster-maintenance": () => setProperty("maintenance-mode=false"),
  maintenance: (_, setting) => run(["resource", "maintenance", holderOf("maintenance", setting), "off"]),
  unmanaged: (_, setting) => run(["resource", "manage", holderOf("is-managed", setting)]),
  "left-running": (_, { configuration }) => {
    const isRenamed = valuesOf(configuration.properties).has("stop-removed-resources");
    return setProperty(`stop-${isRenamed ? "removed" : "orphan"}-resources=true`);
  },
  "frozen-for-ticket": grant,
  "blocked-for-running-twice": (_, { id }) =>
    run(["resource", "refresh", id], "after stopping all copies but one by hand"),
  blocked: cleanUp,

  needs: ({ origin }) => drop(origin),
  "restarts-with": null,
  stopping: null,
  "parameters-changed": null,
  "agent-changed": null,
  banned: null,
  displaced: null,
  "clone-removed": null,
  "running-twice": null,
  "migration-abandoned": null,
  failed: cleanUp,
  "not-chosen": null,
  demoting: null,
  nowhere: null,

  "ordering-loop": () => run(["configure", "verify"], "it names the constraints of the loop"),
  "stops-after": null,
  "no-room-in-clone": null,
  "awaits-start": ({ origin }) => drop(origin),
  "awaits-action": null,
  "no-quorum-to-fence": restoreQuorum,
  unfencing: null,
  action: null,
};

export function remedyFor(reason: Reason, setting: Setting): Remedy | undefined {
  // The compiler cannot see that the entry picked by a reason's kind takes that very reason.
  return (REMEDIES[reason.kind] as ((reason: Reason, setting: Setting) => Remedy | undefined) | null)?.(
    reason,
    setting,
  );
}

export function isLeftByMove(constraint: string): boolean {
  return /^cli-(ban|prefer)-/.test(constraint);
}

/** One line for a shell, which runs them all. */
export function commandLine(remedies: readonly Remedy[]): string {
  const cautions = [...new Set(remedies.flatMap(({ caution }) => caution ?? []))].join("; ");
  const comment = cautions === "" ? "" : `  # ${cautions.replace(/\s/g, " ")}`;
  return remedies.map(({ command }) => command).join(" && ") + comment;
}

export function run(words: readonly string[], caution?: string): Remedy {
  const quoted = words.map((word) =>
    /^[\p{L}\p{N}_.:=+/-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`,
  );
  return { command: ["systole", ...quoted].join(" "), caution };
}

function startNode(node: string): Remedy {
  return run(["cluster", "start"], `run it on ${node}`);
}

function relabel(node: string, { key, operator, values: [value = "true"] }: Requirement): Remedy | undefined {
  if (key === HOSTNAME_LABEL) return undefined;
  if (operator === "NotIn" || operator === "DoesNotExist") return run(["node", "label", node, `${key}-`]);
  const wanted = operator === "Gt" ? Number(value) + 1 : operator === "Lt" ? Number(value) - 1 : value;
  return run(["node", "label", node, `${key}=${wanted}`]);
}

function restoreQuorum(): Remedy {
  return run(["cluster", "start"], "run it on the nodes that are down");
}

function cleanUp({ resource }: { readonly resource: string }): Remedy {
  return run(["resource", "cleanup", primitiveIdOf(resource)]);
}

function grant({ ticket, state }: MissingTicket): Remedy {
  if (state === "standby") return run(["ticket", "activate", ticket]);
  return run(["ticket", "grant", ticket], "only if no other site holds it");
}

function setPromotionScore(node: string, attribute: string): Remedy {
  const caution = `its agent should do this: only if the data on ${node} is up to date`;
  return run(["node", "status-attr", node, "set", attribute, "1"], caution);
}

function setProperty(assignment: string): Remedy {
  return run(["configure", "property", assignment]);
}

function setMeta(id: string, name: string, value: string, caution?: string): Remedy {
  return run(["resource", "meta", id, "set", name, value], caution);
}

function drop({ kind, id }: Origin): Remedy | undefined {
  const isLowered = readVolumePartId(id.split(":")[0] ?? "") !== undefined;
  return kind === "group" || isLowered ? undefined : remove(id);
}

function remove(constraint: string, caution?: string): Remedy {
  return { ...run(["configure", "delete", constraint], caution), deletes: true };
}

/** The outermost resource that sets it, since a command on that one overrules what it holds. */
function holderOf(name: string, { configuration, id }: Setting): string {
  const parents = parentsOf(configuration, id);
  const own = findResource(configuration, id);
  const lineage = [...(own ? [own] : []), ...parents];
  const setters = lineage.filter(({ meta }) => valuesOf(meta).has(name));
  const valueIn = (index: number): string | undefined => valuesOf(setters.at(index)?.meta ?? []).get(name);
  // An outer "Started" that an inner "Stopped" overrules is not to blame.
  const isHarmless = /^(started|promoted|master|default)$/i.test(valueIn(-1) ?? "");
  return (setters.at(isHarmless ? 0 : -1) ?? lineage.at(-1))?.id ?? id;
}
