// What a load, an addition or a revision would make of a configuration.
import { withValue } from "../cib/attributes.ts";
import type { AttributeSet, Configuration, NodeEntry } from "../cib/configuration.ts";
import { mergeUpdate } from "../cib/edits.ts";
import { findItem, inventoryOf } from "../cib/inventory/lookup.ts";
import { isSame } from "../cib/is-same.ts";
import { emptyConfiguration, objectIds } from "../cib/resources.ts";
import { assemble } from "../formats/crm/assemble.ts";
import type { CrmDraft } from "../formats/crm/read.ts";
import { revise } from "../formats/crm/revise.ts";
import {
  editableAs,
  isItem,
  isOptions,
  ITEM_SECTIONS,
  type Statement,
  statementsOf,
} from "../formats/crm/statement.ts";
import type { Draft, Resolved } from "../formats/draft.ts";
import { withoutTerminal } from "../formats/pasted.ts";
import { readSource } from "../formats/read.ts";
import { isXml, openingOf, type Source } from "../formats/source.ts";
import { SystoleError } from "./errors.ts";
import { fencesToKeep, keptFenceWarning } from "./local-fences.ts";

export type LoadMode = "update" | "replace";

/** What was read, and what it would make of a configuration. */
export interface Proposal {
  readonly drafts: readonly Draft[];
  readonly apply: (current: Configuration) => Resolved;
  /** It comes from a CIB or from the past, so that what Pacemaker passes over is only a warning. */
  readonly lenient?: boolean;
}

export function proposeLoad(mode: LoadMode, given: readonly Source[]): Proposal {
  const sources = given.map(withoutTerminal);
  const drafts = sources.map((source) => readSource(source));
  const lenient = sources.some(({ text }) => isXml(text));
  if (mode === "update") return { drafts, lenient, apply: (current) => merge(current, drafts) };
  // A pipe whose writer failed looks just like this, and would stop every resource.
  if (sources.some((source) => openingOf(source) === undefined)) {
    throw new SystoleError("unreadable", "The input is empty, and would delete everything. Nothing was changed.");
  }
  return { drafts, lenient, apply: (current) => replace(current, drafts) };
}

function replace(current: Configuration, drafts: readonly Draft[]): Resolved {
  const alone = merge(emptyConfiguration(), drafts);
  const kept = fencesToKeep(current, alone.configuration);
  if (kept.length === 0) return alone;
  const { configuration, problems } = merge({ ...emptyConfiguration(), resources: kept }, drafts);
  return { configuration, problems: [...problems, ...kept.map(keptFenceWarning)] };
}

/** The nodes that the proposal would drop stay as they are. */
export function keepingNodes(proposal: Proposal): Proposal {
  const apply = (current: Configuration): Resolved => {
    const { configuration, problems } = proposal.apply(current);
    const nodes = new Map([...current.nodes, ...configuration.nodes].map((entry) => [entry.name, entry]));
    return { configuration: { ...configuration, nodes: [...nodes.values()] }, problems };
  };
  return { ...proposal, apply };
}

/** Unlike a load, it replaces nothing but options. As in crmsh, a node's values are added to those that it has. */
export function proposeAddition(draft: CrmDraft): Proposal {
  const apply = (current: Configuration): Resolved => {
    const taken = new Set(objectIds(current));
    for (const statement of draft.statements.filter((each) => !isOptions(each) && each.kind !== "node")) {
      const { kind, id } = statement;
      if (kind === "fencing_topology" && current.fencingLevels.length > 0) {
        throw new SystoleError("exists", `There is a ${id} already. Change it with "systole configure edit ${id}".`);
      }
      if (kind === "xml" && current.foreign.some(({ owner, name }) => owner === undefined && name === id)) {
        throw new SystoleError(
          "exists",
          `There is a section ${id} already. Change it with "systole configure edit ${id}".`,
        );
      }
      if (isItem(statement) ? !findItem(inventoryOf(current), ITEM_SECTIONS[statement.kind], id) : !taken.has(id))
        continue;
      const remedy = `Change it with "systole configure edit ${editableAs(statement)}", or choose another name.`;
      const [cause, at] = [`${JSON.stringify(id)} already exists.`, draft.locate({ id })];
      if (at === undefined || at.file === "command line") throw new SystoleError("exists", `${cause} ${remedy}`);
      throw new SystoleError("exists", "Nothing was changed.", [{ severity: "error", at, cause, remedy }]);
    }
    const { configuration, problems } = merge(current, [draft]);
    const former = new Map(current.nodes.map((entry) => [entry.name, entry]));
    const nodes = configuration.nodes.map((entry) => joinEntries(former.get(entry.name) ?? entry, entry));
    return { configuration: { ...configuration, nodes }, problems };
  };
  return { drafts: [draft], apply };
}

function joinEntries(former: NodeEntry, added: NodeEntry): NodeEntry {
  if (former === added) return added;
  const join = (field: "attributes" | "utilization"): AttributeSet[] =>
    added[field].reduce((sets, set) => {
      if (sets.some((each) => isSame(each, set))) return sets;
      if (sets.length === 0 || set.rule || set.score !== undefined) return [...sets, set];
      return Object.entries(set.values).reduce((draft, [name, value]) => withValue(draft, name, value), sets);
    }, former[field]);
  const labels = added.labels && { labels: { ...former.labels, ...added.labels } };
  return { ...former, ...added, ...labels, attributes: join("attributes"), utilization: join("utilization") };
}

/** `draft` is what an editor made of the statements `shown`. */
export function proposeRevision(shown: readonly Statement[], draft: Omit<CrmDraft, "statements">): Proposal {
  const apply = (current: Configuration): Resolved => {
    const edited = draft.complete(current);
    const { statements, clashes } = revise(statementsOf(current), { shown, edited: edited.statements });
    if (clashes.length > 0) {
      throw new SystoleError("failed", "The edit clashes with another. Nothing was changed.", clashes);
    }
    const { configuration, problems } = assemble(statements, emptyConfiguration());
    return { configuration, problems: [...edited.problems, ...problems] };
  };
  return { drafts: [draft], apply };
}

/** Each works on what the one before has made. */
export function inSequence(steps: readonly Proposal[]): Proposal {
  const apply = (current: Configuration): Resolved => {
    let configuration = current;
    const problems = steps.flatMap((step) => {
      const resolved = step.apply(configuration);
      configuration = resolved.configuration;
      return resolved.problems;
    });
    return { configuration, problems };
  };
  return { drafts: steps.flatMap(({ drafts }) => drafts), lenient: steps.some(({ lenient }) => lenient), apply };
}

export function merge(base: Configuration, drafts: readonly Draft[]): Resolved {
  let configuration = base;
  const problems = drafts.flatMap((draft) => {
    const update = draft.resolve(configuration);
    const xmlIds = { ...configuration.xmlIds, ...draft.xmlIds?.() };
    configuration = mergeUpdate(configuration, update.configuration);
    if (Object.keys(xmlIds).length > 0) configuration = { ...configuration, xmlIds };
    return update.problems;
  });
  return { configuration, problems };
}
