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

/** `root` is the tree of `source`. */
export async function examine(source: Source, root: Element): Promise<Pick<Cib, "configuration" | "problems">> {
  const { configuration, problems, locate } = readCib(source, await itemReaderFor(source));
  const doubts = problems.some(isError) ? [] : validateLeniently(configuration);
  const located = doubts.map((problem) => ({ ...problem, at: problem.subject && locate(problem.subject) }));
  return { configuration, problems: [...checkIds(root), ...problems, ...located] };
}

/** The schema wants an id on nearly every element, and none twice. Later calls find elements by them. */
export function* checkIds(root: Element): Iterable<Problem> {
  const seen = new Set<string>();
  for (const element of childrenOf(root, "configuration").flatMap((part) => [...descendantsOf(part)])) {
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
