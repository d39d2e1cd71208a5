// A live cluster's status is what its nodes report, so nothing can be written into it. Two kinds of edit have a meaning
// all the same: transient attributes are set or deleted, and what is struck from the history is probed again.
import type { Client } from "../../client/client.ts";
import { childrenOf } from "../../formats/xml/reader.ts";
import { serialise } from "../../formats/xml/markup.ts";
import { descendantsOf, type Element } from "../../formats/xml/tree.ts";
import { usage } from "../flags.ts";
import type { Session } from "../tool.ts";
import { writeTransient } from "../transient.ts";

const FAILURE_RECORD = /^(?:fail-count|last-failure)-([^#]+)/;

interface NodeRecord {
  readonly membership: string;
  /** It is known to run nothing, so there is nothing to forget. */
  readonly isDown: boolean;
  readonly attributes: ReadonlyMap<string, string>;
  /** By resource, its operations as text. */
  readonly histories: ReadonlyMap<string, readonly string[]>;
}

export type Step = () => Promise<unknown>;

/** Throws if the edit has no such meaning, and so before any step is taken. */
export function statusSteps(session: Session, client: Client, before: Element, after: Element): Step[] {
  const [old, wanted] = [recordsIn(before), recordsIn(after)];
  if (restOf(before) !== restOf(after) || [...wanted.keys()].some((node) => !old.has(node))) throw unsupported();
  return [...old].flatMap(([node, record]) => stepsFor(session, client, node, record, wanted.get(node)));
}

function stepsFor(session: Session, client: Client, node: string, old: NodeRecord, wanted?: NodeRecord): Step[] {
  if (!wanted && old.isDown) return [];
  if (wanted?.membership !== old.membership) throw unsupported();
  const steps: Step[] = [];
  const cleaned = new Set<string>();
  for (const name of new Set([...old.attributes.keys(), ...wanted.attributes.keys()])) {
    const value = wanted.attributes.get(name);
    if (value === old.attributes.get(name)) continue;
    const [, failed] = FAILURE_RECORD.exec(name) ?? [];
    if (failed !== undefined && value === undefined) cleaned.add(failed);
    else if (failed !== undefined || name === "shutdown" || name.startsWith("#")) throw unsupported();
    else {
      steps.push(() =>
        writeTransient(session, node, value === undefined ? { type: "delete", name } : { type: "set", name, value }),
      );
    }
  }
  for (const [resource, runs] of wanted.histories) {
    if (runs.some((run) => !old.histories.get(resource)?.includes(run))) throw unsupported();
  }
  const struck = [...old.histories].filter(
    ([resource, runs]) => wanted.histories.get(resource)?.length !== runs.length,
  );
  const resources = struck.map(([resource]) => resource);
  if (cleaned.size > 0) steps.push(() => client.request({ type: "cleanup", resources: [...cleaned], node }));
  if (resources.length > 0) steps.push(() => client.request({ type: "refresh", resources, node }));
  return steps;
}

function recordsIn(root: Element): Map<string, NodeRecord> {
  const states = childrenOf(root, "status").flatMap((status) => childrenOf(status, "node_state"));
  return new Map(states.map((state) => [state.attributes.uname ?? "", recordOf(state)]));
}

function recordOf(state: Element): NodeRecord {
  const attributes = new Map<string, string>();
  const histories = new Map<string, string[]>();
  for (const { name, attributes: own, children } of descendantsOf(state)) {
    if (name === "nvpair") attributes.set(own.name ?? "", own.value ?? "");
    if (name === "lrm_resource") histories.set(own.id ?? "", children.map(serialise));
  }
  const isDown = state.attributes.expected === "down";
  return { membership: serialise({ ...state, children: [] }), isDown, attributes, histories };
}

/** Such as tickets. */
function restOf(root: Element): string {
  const parts = childrenOf(root, "status").flatMap(({ children }) => children);
  return parts.map((part) => (part.name === "node_state" ? "" : serialise(part))).join("");
}

function unsupported(): Error {
  return usage(
    "In a live cluster's status, only transient attributes can be changed, and fail counts and histories deleted. " +
      'For a node, use "systole node clearstate". Nothing was changed.',
  );
}
