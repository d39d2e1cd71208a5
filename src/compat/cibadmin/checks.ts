// What is wrong with a whole CIB, as far as Pacemaker would mind too.
import { validateLeniently } from "../../cib/validate.ts";
import { itemReaderFor } from "../../client/cib-xml.ts";
import { isError } from "../../client/problems.ts";
import type { Source } from "../../formats/source.ts";
import { type Cib, readCib } from "../../formats/xml/read.ts";
import { type Problem, quote } from "../../cib/problem.ts";
import { GRAMMAR } from "../../formats/xml/grammar.ts";
import { childrenOf } from "../../formats/xml/reader.ts";
import { descendantsOf, type Element, tagOf } from "../../formats/xml/tree.ts";

/** Their `id` names another element, or a node. */
const NOT_THEIR_OWN = new Set(["node", "resource_ref", "obj_ref", "role", "acl_target", "acl_group"]);

/** What the schema allows here and there, and systole only keeps. */
const INERT = new Set(
  "acls alerts description score lifetime utilization rsc-instance with-rsc-instance first-instance then-instance".split(
    " ",
  ),
);

/** `root` is the tree of `source`. */
export async function examine(source: Source, root: Element): Promise<Pick<Cib, "configuration" | "problems">> {
  const { configuration, problems, locate } = readCib(source, await itemReaderFor(source));
  const doubts = problems.some(isError) ? [] : validateLeniently(configuration);
  const located = doubts.map((problem) => ({ ...problem, at: problem.subject && locate(problem.subject) }));
  return { configuration, problems: [...checkSchema(root), ...problems, ...located] };
}

/** A load keeps what it does not know, and makes ids up. Scripts count on these tools to refuse as Pacemaker's do. */
export function checkSchema(root: Element): Problem[] {
  const elements = childrenOf(root, "configuration").flatMap((part) => [...descendantsOf(part)]);
  const isStrict = /^pacemaker-3\.\d$/.test(root.attributes["validate-with"] ?? "");
  return [...checkIds(elements), ...(isStrict ? elements.flatMap(checkNames) : [])];
}

function checkNames(element: Element): Problem[] {
  const shape = GRAMMAR.get(element.name);
  if (shape === undefined) return [];
  const attributes = Object.keys(element.attributes).filter((name) => !shape.attributes.has(name) && !INERT.has(name));
  const children = element.children.filter(({ name }) => !shape.children.has(name) && !INERT.has(name));
  return [...attributes.map((name) => `attribute ${quote(name)}`), ...children.map(tagOf)].map((what) => ({
    severity: "error",
    cause: `Pacemaker's schema allows no ${what} in ${tagOf(element)}.`,
  }));
}

function* checkIds(elements: readonly Element[]): Iterable<Problem> {
  const seen = new Set<string>();
  for (const element of elements) {
    const { name, attributes } = element;
    const { id } = attributes;
    if (NOT_THEIR_OWN.has(name) || attributes["id-ref"] !== undefined) continue;
    if (id === undefined) {
      if (name === "operations" || !GRAMMAR.get(name)?.attributes.has("id")) continue;
      yield { severity: "error", cause: `A ${tagOf(element)} has no id.`, remedy: 'Add id="…".' };
    } else if (seen.has(id)) {
      yield { severity: "error", cause: `The id ${quote(id)} is used twice.`, remedy: "Choose another." };
    } else if (!/^[\p{L}_][\p{L}\d_.-]*$/u.test(id)) {
      yield { severity: "error", cause: `${quote(id)} cannot be the id of a ${tagOf(element)}.` };
    }
    if (id !== undefined) seen.add(id);
  }
}
