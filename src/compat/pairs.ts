// Attributes as the pairs of the CIB's XML. A file is changed in this way, and so is a pair that is known by its id.
import { hostname } from "node:os";
import { isSameNodeName } from "../cib/node-names.ts";
import { SystoleError } from "../client/errors.ts";
import { newElement, setAttribute } from "../formats/xml/document.ts";
import { usualId } from "../formats/xml/grammar.ts";
import { childrenOf } from "../formats/xml/reader.ts";
import type { Element } from "../formats/xml/tree.ts";
import { editTree, readTree } from "./cibadmin/document.ts";
import { usage } from "./flags.ts";
import { ownName } from "./node-ids.ts";
import type { Session } from "./tool.ts";
import { onlyOne, valueAfter, type Pair, type Scope } from "./values.ts";

export interface Where {
  readonly scope: Scope;
  readonly isUtilization: boolean;
  readonly node?: string;
  readonly set?: string;
  readonly id?: string;
}

/** The element that holds the sets, what they are called, and the id that a new one gets. */
interface Home {
  readonly holder: Element;
  readonly kind: string;
  readonly usualSet: string;
}

const SECTIONS = {
  crm_config: { kind: "cluster_property_set", usualSet: "cib-bootstrap-options" },
  rsc_defaults: { kind: "meta_attributes", usualSet: "rsc-options" },
  op_defaults: { kind: "meta_attributes", usualSet: "op-options" },
};

export async function readPairs(session: Session, where: Where): Promise<Pair[]> {
  const node = await nodeOf(session, where);
  return pairsIn(homeOf(await readTree(session, where.scope === "status"), where, node), where);
}

/** A value of undefined deletes. Gives the pair that was there. */
export async function writePair(
  session: Session,
  where: Where,
  name?: string,
  value?: string,
): Promise<Pair | undefined> {
  const node = await nodeOf(session, where);
  let old: Pair | undefined;
  const edit = (root: Element): void => {
    const home = homeOf(root, where, node);
    const found = onlyOne(pairsIn(home, where).filter((pair) => pair.name === (name ?? pair.name)));
    old = found;
    if (found && value === undefined) found.parent.children.splice(found.parent.children.indexOf(found.element), 1);
    else if (found && value !== undefined) setAttribute(found.element, "value", valueAfter(found.value, value));
    else if (value !== undefined) addPair(home, where, name, valueAfter(undefined, value));
  };
  // Merely looking makes the sections on the way, which a deletion must not leave behind.
  if (value === undefined && !(await readPairs(session, where)).some((pair) => pair.name === (name ?? pair.name)))
    return undefined;
  await editTree(session, edit, { editsStatus: where.scope === "status", isWholesale: false });
  return old;
}

function pairsIn({ holder, kind }: Home, where: Where): (Pair & { element: Element; parent: Element })[] {
  return childrenOf(holder, kind)
    .filter(({ attributes }) => attributes.id === (where.set ?? attributes.id))
    .flatMap((parent) =>
      childrenOf(parent, "nvpair").map((element) => {
        const { id = "", name = "", value = "" } = element.attributes;
        return { id, name, value, set: parent.attributes.id ?? "", element, parent };
      }),
    )
    .filter(({ id }) => id === (where.id ?? id));
}

function addPair({ holder, kind, usualSet }: Home, where: Where, name: string | undefined, value: string): void {
  if (name === undefined) throw usage("No attribute has that id. Give --name to make one.");
  const firstPlain = childrenOf(holder, kind).find((set) => childrenOf(set, "rule").length === 0);
  const setId = where.set ?? (where.scope === "crm_config" ? undefined : firstPlain?.attributes.id) ?? usualSet;
  const set =
    childrenOf(holder, kind).find(({ attributes }) => attributes.id === setId) ?? addChild(holder, kind, setId);
  set.children.push(newElement("nvpair", { id: where.id ?? usualId(setId, name), name, value }));
}

async function nodeOf(session: Session, { scope, node }: Where): Promise<string> {
  const hasOwnNode = (scope === "nodes" || scope === "status") && !session.env.CIB_file;
  return node ?? (hasOwnNode ? ownName(session) : hostname());
}

function homeOf(root: Element, { scope, isUtilization }: Where, node: string): Home {
  const configuration = ensureChild(root, "configuration");
  if (scope !== "nodes" && scope !== "status") return { holder: ensureChild(configuration, scope), ...SECTIONS[scope] };
  const entry = childrenOf(ensureChild(configuration, "nodes"), "node").find(
    ({ attributes: { uname } }) => uname !== undefined && isSameNodeName(uname, node),
  );
  const id = entry?.attributes.id;
  if (!entry || id === undefined) throw new SystoleError("no-such-object", `Could not map name=${node} to a UUID`);
  if (isUtilization) return { holder: entry, kind: "utilization", usualSet: `${usualId("nodes", id)}-utilization` };
  if (scope === "nodes") return { holder: entry, kind: "instance_attributes", usualSet: usualId("nodes", id) };
  const state = childrenOf(ensureChild(root, "status"), "node_state").find(({ attributes }) => attributes.id === id);
  if (!state) throw new SystoleError("no-such-object", `The status has no node_state of ${node}.`);
  const holder = ensureChild(state, "transient_attributes", id);
  return { holder, kind: "instance_attributes", usualSet: usualId("status", id) };
}

function ensureChild(parent: Element, name: string, id?: string): Element {
  return childrenOf(parent, name)[0] ?? addChild(parent, name, id);
}

function addChild(parent: Element, name: string, id: string | undefined): Element {
  const child = newElement(name, id === undefined ? {} : { id });
  parent.children.push(child);
  return child;
}
