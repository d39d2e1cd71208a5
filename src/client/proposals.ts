// What a load, an addition or a revision would make of a configuration.
import type { Configuration } from "../cib/configuration.ts";
import { mergeUpdate } from "../cib/edits.ts";
import { findItem, inventoryOf } from "../cib/inventory/lookup.ts";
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

export function proposeLoad(mode: LoadMode, sources: readonly Source[]): Proposal {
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

/** Unlike a load, it replaces nothing but options. */
export function proposeAddition(draft: CrmDraft): Proposal {
  const apply = (current: Configuration): Resolved => {
    const [ids, nodes] = [new Set(objectIds(current)), new Set(current.nodes.map(({ name }) => name))];
    for (const statement of draft.statements.filter((each) => !isOptions(each))) {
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
      const taken = kind === "node" ? nodes : ids;
      if (isItem(statement) ? !findItem(inventoryOf(current), ITEM_SECTIONS[statement.kind], id) : !taken.has(id))
        continue;
      const remedy = `Change it with "systole configure edit ${editableAs(statement)}", or choose another name.`;
      const [cause, at] = [`${JSON.stringify(id)} already exists.`, draft.locate({ id })];
      if (at === undefined || at.file === "command line") throw new SystoleError("exists", `${cause} ${remedy}`);
      throw new SystoleError("exists", "Nothing was changed.", [{ severity: "error", at, cause, remedy }]);
    }
    return merge(current, [draft]);
  };
  return { drafts: [draft], apply };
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
