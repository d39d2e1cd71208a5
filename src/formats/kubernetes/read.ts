// Kubernetes manifests, in YAML or JSON, as the inventory's objects.
import { withInventory } from "../../cib/inventory/lookup.ts";
import { keyOf, podId, SECTIONS, subjectOf } from "../../cib/inventory/names.ts";
import type { Inventory, Item, Section } from "../../cib/inventory/schema.ts";
import { isLargerThan, LIMITS } from "../../cib/limits.ts";
import type { Problem, Subject } from "../../cib/problem.ts";
import { emptyConfiguration } from "../../cib/resources.ts";
import { type Draft, unreadable } from "../draft.ts";
import { normalize, type Position, positionAt, type Source, tooLarge } from "../source.ts";
import { type Manifest, readObject, type Unheeded } from "./read-object.ts";
import { Mistake, readDocuments, type Tree, YAML_LIMITS } from "./yaml.ts";

const MAX_NAMES_LISTED = 200;

export interface ManifestOptions {
  /** For objects that name none. One that names another is a mistake. */
  readonly namespace?: string;
}

export interface ManifestDraft extends Draft {
  /** Its objects, in the order written. */
  readonly named: readonly { readonly section: Section; readonly key: string }[];
  /** It holds no manifest, not even of a kind that is only listed. */
  readonly isBlank: boolean;
}

interface Found {
  readonly section: Section;
  readonly item: Item;
  readonly tree: Tree;
}

type Located = Unheeded & { readonly source: Source };

export function readManifests(source: Source, options: ManifestOptions = {}): ManifestDraft {
  const { draft, unheeded } = readOne(source, options);
  return withWarning(draft, unheeded);
}

/** The last draft has the one warning of what is not acted on in any of them. */
export function readManifestFiles(sources: readonly Source[], options: ManifestOptions = {}): ManifestDraft[] {
  const readings = sources.map((source) => readOne(source, options));
  const unheeded = readings.flatMap((reading) => reading.unheeded);
  return readings.map(({ draft }, index) => (index === readings.length - 1 ? withWarning(draft, unheeded) : draft));
}

function readOne(given: Source, { namespace }: ManifestOptions): { draft: ManifestDraft; unheeded: Located[] } {
  if (isLargerThan(given.text, YAML_LIMITS.bytes)) {
    return {
      draft: { ...unreadable(tooLarge(given.name, YAML_LIMITS.bytes)), named: [], isBlank: false },
      unheeded: [],
    };
  }
  // Files that were joined bring a byte order mark each.
  const source = { name: given.name, text: normalize(given).text.replace(/^\ufeff/gm, "") };
  const problems: Problem[] = [];
  const counts = { error: 0, warning: 0 };
  const report = (severity: Problem["severity"], { offset, message, remedy }: Mistake): void => {
    if (++counts[severity] > LIMITS.errorsReported) return;
    problems.push({ severity, at: positionAt(source, offset), cause: message, remedy });
  };
  const attempt = <Result>(work: () => Result): Result | undefined => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      report("error", error);
      return undefined;
    }
  };

  const found = new Map<string, Found>();
  const unheeded: Located[] = [];
  const documents = attempt(() => readDocuments(source.text, (mistake) => report("warning", mistake))) ?? [];
  const pending = documents.map((tree): Manifest => ({ tree })).reverse();
  for (let next = pending.pop(); next && counts.error < LIMITS.errorsReported; next = pending.pop()) {
    const manifest = next;
    const outcome = attempt(() => readObject(manifest, namespace)) ?? {};
    for (const member of outcome.members?.toReversed() ?? []) pending.push(member);
    for (const each of outcome.unheeded ?? []) unheeded.push({ ...each, source });
    if (!outcome.object) continue;
    const id = subjectOf(outcome.object.section, outcome.object.item);
    const earlier = found.get(id);
    if (!earlier) found.set(id, { ...outcome.object, tree: manifest.tree });
    else if (JSON.stringify(earlier.item) !== JSON.stringify(outcome.object.item)) {
      const cause = `${id} is defined otherwise on line ${positionAt(source, earlier.tree.offset).line}.`;
      report("error", new Mistake(manifest.tree.offset, cause, "Keep one of them, or rename one."));
    }
  }
  const isBlank = found.size + unheeded.length + counts.error === 0;
  return {
    draft: { ...draftOf(source, [...found.values()]), problems, isBlank, mayDefine: () => counts.error > 0 },
    unheeded,
  };
}

function draftOf(source: Source, found: readonly Found[]): Pick<ManifestDraft, "named" | "resolve" | "locate"> {
  const itemsOf = (section: Section): Item[] =>
    found.filter((each) => each.section === section).map(({ item }) => item);
  const inventory = Object.fromEntries(SECTIONS.map((section) => [section, itemsOf(section)])) as Inventory;
  const configuration = withInventory(emptyConfiguration(), inventory);
  return {
    named: found.map(({ section, item }) => ({ section, key: keyOf(item) })),
    resolve: () => ({ configuration, problems: [] }),
    locate: (subject) => locate(source, found, subject),
  };
}

/** A pod may also be the subject as a resource, and a set through its pods. */
function locate(source: Source, found: readonly Found[], { id, word }: Subject): Position | undefined {
  const setId = id.replace(/-\d+$/, "");
  const tree = (
    found.find(({ section, item }) => subjectOf(section, item) === id || (section === "pods" && podId(item) === id)) ??
    found.find(({ section, item }) => section === "sets" && [podId(item), subjectOf("pods", item)].includes(setId))
  )?.tree;
  return tree && positionAt(source, (word === undefined ? undefined : offsetOf(word, tree)) ?? tree.offset);
}

/** Of the first name or value that is this word. */
function offsetOf(word: string, root: Tree): number | undefined {
  const pending = [root];
  let first = Infinity;
  for (let tree = pending.pop(); tree; tree = pending.pop()) {
    if (tree.text === word) first = Math.min(first, tree.offset);
    for (const item of tree.items ?? []) pending.push(item);
    for (const [name, { offset, value }] of tree.fields ?? []) {
      if (name === word) first = Math.min(first, offset);
      pending.push(value);
    }
  }
  return first === Infinity ? undefined : first;
}

/** Such as `Not acted on: Service; in a Pod, spec.dnsPolicy, spec.tolerations.` */
function withWarning(draft: ManifestDraft, unheeded: readonly Located[]): ManifestDraft {
  const [first] = unheeded;
  if (!first) return draft;
  const placeOf = ({ kind, name, path }: Unheeded): string =>
    path === undefined ? kind : name === undefined ? `in a ${kind}` : `in the ${kind} ${name}`;
  const distinct = [...new Map(unheeded.map((each) => [`${placeOf(each)} ${each.path ?? ""}`, each])).values()];
  const pathsByPlace = new Map<string, string[]>();
  for (const each of distinct.slice(0, MAX_NAMES_LISTED)) {
    const place = placeOf(each);
    pathsByPlace.set(place, [...(pathsByPlace.get(place) ?? []), ...(each.path === undefined ? [] : [each.path])]);
  }
  const names = [...pathsByPlace].map(([place, paths]) => [place, ...paths.sort()].join(", "));
  if (distinct.length > MAX_NAMES_LISTED) names.push(`and ${distinct.length - MAX_NAMES_LISTED} more`);
  const at = positionAt(first.source, first.offset);
  const warning: Problem = { severity: "warning", at, cause: `Not acted on: ${names.join("; ")}.` };
  return { ...draft, problems: [...draft.problems, warning] };
}
