// One manifest, of whatever kind.
import { DEFAULT_NAMESPACE, keyOf, KINDS, SECTIONS } from "../../cib/inventory/names.ts";
import type { Item, Section } from "../../cib/inventory/schema.ts";
import { Claim, StorageClass, Volume } from "../../cib/inventory/storage-schema.ts";
import { Budget, Pod, StatefulSet } from "../../cib/inventory/workload-schema.ts";
import { didYouMean, quote } from "../../cib/problem.ts";
import { closest } from "../../cib/suggest.ts";
import { Field } from "./field.ts";
import { readClaim, readClass, readVolume } from "./read-storage.ts";
import { readBudget, readPod, readSet } from "./read-workloads.ts";
import { API_VERSIONS } from "./versions.ts";
import type { Tree } from "./yaml.ts";

const READERS = {
  classes: { read: readClass, schema: StorageClass },
  volumes: { read: readVolume, schema: Volume },
  claims: { read: readClaim, schema: Claim },
  sets: { read: readSet, schema: StatefulSet },
  pods: { read: readPod, schema: Pod },
  budgets: { read: readBudget, schema: Budget },
} as const;

/** A kind, or a field of one, that is not acted on. */
export interface Unheeded {
  readonly kind: string;
  readonly path?: string;
  /** The object's, for an annotation: one that is heeded on another object is no news about the whole kind. */
  readonly name?: string;
  readonly offset: number;
}

export interface Manifest {
  readonly tree: Tree;
  /** What a list such as a PodList says of its items, which then need not say it themselves. */
  readonly implied?: { readonly kind: string; readonly apiVersion?: string };
}

export interface Outcome {
  readonly object?: { readonly section: Section; readonly item: Item };
  /** It is a list of these. */
  readonly members?: readonly Manifest[];
  readonly unheeded?: readonly Unheeded[];
}

/** Throws the first `Mistake` in it. */
export function readObject({ tree, implied }: Manifest, namespace: string | undefined): Outcome {
  if (tree.items) return { members: new Field(tree).list().map((item) => ({ tree: item.tree })) };
  const object = new Field(tree);
  const [kindField, versionField] = [object.get("kind"), object.get("apiVersion")];
  const kind = kindField.optional?.text() ?? implied?.kind ?? kindField.missing("Every manifest names its kind.");
  const apiVersion = versionField.optional?.text() ?? implied?.apiVersion;
  if (kind === "List" || (kind.endsWith("List") && tree.fields?.has("items"))) {
    const told = kind === "List" ? undefined : { kind: kind.slice(0, -"List".length), apiVersion };
    const items = object.get("items");
    if (!tree.fields?.has("items")) items.missing();
    return { members: items.list().map((item) => ({ tree: item.tree, implied: told })) };
  }

  const section = sectionOf(object, kind, apiVersion);
  const skipped = (name: string): Outcome => ({ unheeded: [{ kind: name, offset: tree.offset }] });
  if (section === undefined) {
    return skipped(shown(Object.values<string>(KINDS).includes(kind) ? `${kind} of ${apiVersion ?? ""}` : kind));
  }
  const maker = section === "pods" ? makerOf(object) : undefined;
  if (maker !== undefined) return skipped(`Pod of a ${shown(maker)}`);

  object.pass("status");
  const { read, schema } = READERS[section];
  const fields = read(object, namespaceOf(object, section, namespace));
  const leftOver = object.leftOver();
  // The model leaves out what is not given, and so does JSON.
  const item = schema.parse(JSON.parse(JSON.stringify(fields)));
  const nameFor = (path: string): string | undefined =>
    path.includes("metadata.annotations") ? shown(keyOf(item)) : undefined;
  const unheeded = leftOver.map(({ path, offset }) => ({ kind, path, name: nameFor(path), offset }));
  return { object: { section, item }, unheeded };
}

function sectionOf(object: Field, kind: string, apiVersion: string | undefined): Section | undefined {
  const field = object.get("apiVersion");
  const section = SECTIONS.find((each) => KINDS[each] === kind);
  // Other projects have kinds of the same or of like names, in groups of their own.
  if (/^(?!storage\.k8s\.io\/)[^/]*\.[^/]*\//.test(apiVersion ?? "")) return undefined;
  if (section === undefined) {
    const remedy = didYouMean(closest(kind.normalize("NFKC"), Object.values(KINDS)));
    return remedy === undefined ? undefined : object.get("kind").fail(`cannot be ${quote(kind)}.`, remedy);
  }
  const remedy = `A ${kind} has "${API_VERSIONS[section][0]}".`;
  if (apiVersion === undefined) return field.missing(remedy);
  const isKnown = API_VERSIONS[section].some((known) => known === apiVersion);
  return isKnown ? section : field.fail(`cannot be ${quote(apiVersion)}.`, remedy);
}

function shown(name: string): string {
  return /^[\w ./-]{1,80}$/.test(name) ? name : quote(name);
}

/** A set makes its own pods, and one that Helm or a Job runs once must not be kept running. */
function makerOf(object: Field): string | undefined {
  // A reading of its own, so that what it looks at does not count as acted on.
  const metadata = new Field(object.tree).get("metadata");
  if (metadata.get("annotations").get("helm.sh/hook").isGiven) return "Helm hook";
  const owners = metadata.get("ownerReferences").list();
  const controller = owners.find((owner) => owner.get("controller").flag());
  return controller?.get("kind").text();
}

function namespaceOf(object: Field, section: Section, asked: string | undefined): string {
  const field = object.get("metadata").get("namespace");
  const written = section === "classes" || section === "volumes" ? undefined : field.filled?.text();
  if (written !== undefined && asked !== undefined && written !== asked) {
    field.fail(`is ${quote(written)}, but the command names ${quote(asked)}.`, "Leave out one of them.");
  }
  return written ?? asked ?? DEFAULT_NAMESPACE;
}
