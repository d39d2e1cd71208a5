// CIB XML: a whole `<cib>`, its `<configuration>`, one section or one object.
import type { Configuration } from "../../cib/configuration.ts";
import { TOPOLOGY_ID } from "../../cib/fencing-topology.ts";
import { LIMITS } from "../../cib/limits.ts";
import { didYouMean, error, type Problem, quote, type Subject } from "../../cib/problem.ts";
import { emptyConfiguration, membersOf } from "../../cib/resources.ts";
import { closest } from "../../cib/suggest.ts";
import { withAgentsOf } from "../../cib/templates.ts";
import { type Draft, type Resolved, unreadable } from "../draft.ts";
import type { ItemReader } from "../item-json.ts";
import { MAX_XML_BYTES, normalize, type Position, positionAt, type Source, tooLarge } from "../source.ts";
import { GRAMMAR, SECTIONS } from "./grammar.ts";
import { subjectIn } from "./inventory.ts";
import { unusualIdsIn } from "./kept-ids.ts";
import { readSections } from "./read-sections.ts";
import { childrenOf, Reader } from "./reader.ts";
import { descendantsOf, type Element, parseTree, tagOf } from "./tree.ts";
import { windowIn } from "./windows.ts";

export interface Cib {
  /** As written: it has not been validated. Incomplete if there is an error among the problems. */
  readonly configuration: Configuration;
  readonly problems: readonly Problem[];
  /** The attributes of `<cib>`, such as `have-quorum` and `dc-uuid`. */
  readonly header: Readonly<Record<string, string>>;
  /** The `<status>` element with its tags, unchecked, and the line on which it begins. */
  readonly status: { readonly text: string; readonly line: number } | undefined;
  readonly locate: Draft["locate"];
  /** For whoever will write the configuration out again. */
  readonly xmlIds: () => Configuration["xmlIds"];
}

/** For a file that stands alone. */
export function readCib(given: Source, readItem?: ItemReader): Cib {
  const { draft, header, status } = readDocument(normalize(given), readItem);
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  const locate: Draft["locate"] = (subject) => draft.locate(subject);
  const located = problems.map((problem) => ({ ...problem, at: problem.subject && locate(problem.subject) }));
  return {
    configuration,
    problems: [...draft.problems, ...located],
    header,
    status,
    locate,
    xmlIds: () => draft.xmlIds?.(),
  };
}

/** For a file that is loaded into a cluster. The source must be normalized. */
export function readXml(source: Source, readItem?: ItemReader): Draft {
  return readDocument(source, readItem).draft;
}

function readDocument(source: Source, readItem?: ItemReader): Pick<Cib, "header" | "status"> & { draft: Draft } {
  const parsed =
    source.text.length > MAX_XML_BYTES ? { problem: tooLarge(source.name, MAX_XML_BYTES) } : parseTree(source);
  if ("problem" in parsed) return { draft: unreadable(parsed.problem), header: {}, status: undefined };
  const { root } = parsed;
  const reader = new Reader(source, root, readItem);
  const element = configurationIn(reader, root);
  const configuration = readSections(reader, element);
  const [status] = root.name === "cib" ? childrenOf(root, "status") : [];
  const { problems } = reader;
  const isBroken = problems.some(({ severity }) => severity === "error");
  let subjects: ReadonlyMap<string, Element> | undefined;
  return {
    draft: {
      problems,
      mayDefine: () => isBroken,
      xmlIds: () => unusualIdsIn(element),
      resolve: (existing) => (isBroken ? unresolved() : withTemplatesAgents(configuration, existing)),
      locate: (subject) => locate(reader, (subjects ??= subjectsIn(element)), subject),
    },
    header: root.name === "cib" ? (root.attributes as Cib["header"]) : {},
    status: status && {
      text: source.text.slice(status.start, status.end),
      line: positionAt(source, status.start).line,
    },
  };
}

function unresolved(): Resolved {
  return { configuration: emptyConfiguration(), problems: [] };
}

const FOREIGN_SECTIONS = new Map([
  ["acl_role", "acls"],
  ["acl_target", "acls"],
  ["acl_group", "acls"],
]);

/** A section or an object is read as if the rest of a configuration stood around it. */
export function configurationIn(reader: Reader, root: Element): Element {
  const around = (name: string, children: Element[]): Element => ({
    ...root,
    name,
    attributes: {},
    children,
    text: undefined,
  });
  if (root.name === "configuration") return root;
  if (root.name === "cib") {
    const [configuration] = childrenOf(root, "configuration");
    const [status] = childrenOf(root, "status");
    const stray = root.children.find((child) => child !== configuration && child !== status);
    const remedy = "It holds one <configuration>, and may hold one <status>.";
    if (stray) reader.fail(stray, `<cib> cannot hold this ${tagOf(stray)}.`, remedy);
    else if (!configuration) reader.fail(root, "This <cib> has no <configuration>.", remedy);
    return configuration ?? around("configuration", []);
  }
  if ([...SECTIONS, ...FOREIGN_SECTIONS.values()].includes(root.name)) return around("configuration", [root]);
  const [home, another] = SECTIONS.filter((name) => GRAMMAR.get(name)?.children.has(root.name));
  const section = another === undefined ? (home ?? FOREIGN_SECTIONS.get(root.name)) : undefined;
  if (section !== undefined) return around("configuration", [around(section, [root])]);
  const remedy = GRAMMAR.has(root.name)
    ? "Give the object or the section that it belongs to."
    : "Give a <cib>, a <configuration>, one of its sections, or one object.";
  reader.fail(root, `${tagOf(root)} is not a configuration.`, remedy);
  return around("configuration", []);
}

function withTemplatesAgents(configuration: Configuration, existing: Configuration): Resolved {
  const templates = [...existing.templates, ...configuration.templates];
  const ids = new Set(templates.map(({ id }) => id));
  const problems: Problem[] = [];
  for (const { id, template } of configuration.resources.flatMap(membersOf)) {
    if (template === undefined || ids.has(template) || problems.length >= LIMITS.errorsReported) continue;
    const remedy = didYouMean(closest(template, ids)) ?? "Define it as a <template>.";
    problems.push(error({ id, word: template }, `${id}: there is no template ${quote(template)}.`, remedy));
  }
  return { configuration: { ...configuration, resources: withAgentsOf(templates, configuration.resources) }, problems };
}

const SECTION_SUBJECTS = new Map([
  ["crm_config", "property"],
  ["rsc_defaults", "rsc_defaults"],
  ["op_defaults", "op_defaults"],
  ["fencing-topology", TOPOLOGY_ID],
]);

/** Of two elements with one id the later is kept, since that is the one at fault. */
function subjectsIn(configuration: Element): Map<string, Element> {
  const subjects = new Map<string, Element>();
  for (const element of descendantsOf(configuration)) {
    const { name, attributes } = element;
    if (name === "resource_ref" || name === "obj_ref") continue;
    const id = name === "node" ? attributes.uname : attributes.id;
    const subject = name === "nvpair" ? (windowIn(element) ?? subjectIn(element)) : (SECTION_SUBJECTS.get(name) ?? id);
    if (subject !== undefined) subjects.set(subject, element);
  }
  return subjects;
}

function locate(reader: Reader, subjects: ReadonlyMap<string, Element>, { id, word }: Subject): Position | undefined {
  const subject = subjects.get(id);
  if (subject === undefined) return undefined;
  if (word === undefined) return reader.place(subject);
  for (const element of descendantsOf(subject)) {
    for (const [name, value] of Object.entries(element.attributes)) {
      const isWord = name === word || value === word || (name === "devices" && value?.split(",").includes(word));
      if (isWord) return reader.place(element, name);
    }
  }
  // Options are merged, so the word may well come from an earlier load.
  return SECTION_SUBJECTS.has(subject.name) ? undefined : reader.place(subject);
}
