// Names, labels, quantities and paths, as Kubernetes allows them.
import { isLargerThan, LIMITS } from "../limits.ts";
import { error, type Problem, quote } from "../problem.ts";
import { type Named, podId, subjectOf, volumePartId } from "./names.ts";
import { readQuantity } from "./quantity.ts";
import type { Item, Section } from "./schema.ts";
import type { Labels, Selector } from "./selector-schema.ts";

const LONGEST_NAME = 253;
const DNS_LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const DNS_NAME = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;
const LABEL_KEY = /^([a-z0-9][a-z0-9.-]{0,252}\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const LABEL_VALUE = /^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/;
/** It becomes part of a path. */
const UID = /^\w[\w-]{0,63}$/;

export function* checkMetadata(section: Section, item: Item): Iterable<Problem> {
  const id = subjectOf(section, item);
  yield* checkName(id, item.name, longestName(section, item));
  if ("namespace" in item && !DNS_LABEL.test(item.namespace)) {
    const remedy = 'Use up to 63 lower-case letters, digits and "-".';
    yield error({ id, word: item.namespace }, `${quote(item.namespace)} cannot be the name of a namespace.`, remedy);
  }
  if (item.uid !== undefined && !UID.test(item.uid)) {
    yield error({ id, word: item.uid }, `${id}: ${quote(item.uid)} cannot be a uid.`, "Leave it out.");
  }
  // A set's pod bears its own name as a label, however long that is.
  if (!("owner" in item)) yield* checkLabels(id, item.labels);
  if (holdsNul(item)) yield error({ id }, `${id} contains a NUL character.`, "Remove it.");
}

/** The names of volumes and pods must fit into the ids of their resources. */
export function longestName(section: Section, item: Named): number {
  if (section === "volumes") return LIMITS.resourceIdBytes - volumePartId("", "create").length;
  return section === "pods" ? LIMITS.resourceIdBytes - podId(item).length + item.name.length : LONGEST_NAME;
}

export function* checkName(id: string, name: string, longest = LONGEST_NAME): Iterable<Problem> {
  if (name.length > longest) {
    yield error({ id, word: name }, `The name ${quote(name)} is longer than the limit of ${longest} characters.`);
  } else if (!DNS_NAME.test(name)) {
    const remedy = 'Use lower-case letters, digits, "-" and ".", with a letter or a digit at each end.';
    yield error({ id, word: name }, `${quote(name)} cannot be used as a name here.`, remedy);
  }
}

export function* checkLabels(id: string, labels: Labels): Iterable<Problem> {
  const remedy = 'Use up to 63 letters, digits, "_", "-" and ".", with a letter or a digit at each end.';
  for (const [key, value] of Object.entries(labels)) {
    if (!LABEL_KEY.test(key)) {
      yield error({ id, word: key }, `${id}: ${quote(key)} cannot be the key of a label.`, remedy);
    } else if (!LABEL_VALUE.test(value)) {
      yield error({ id, word: value }, `${id}: ${quote(value)} cannot be the value of the label ${key}.`, remedy);
    }
  }
}

export function* checkSelectors(id: string, selectors: readonly (Selector | undefined)[] = []): Iterable<Problem> {
  for (const { key, operator, values } of selectors.flatMap((selector) => selector ?? [])) {
    if ((operator !== "Gt" && operator !== "Lt") || /^[+-]?\d+$/.test(values.join())) continue;
    yield error({ id, word: key }, `${id}: ${operator} on ${quote(key)} needs exactly one whole number.`);
  }
}

export function* checkQuantity(id: string, what: string, word: string, { mayBeZero = false } = {}): Iterable<Problem> {
  const amount = readQuantity(word);
  if (amount === undefined) {
    const [, number, unit] = /^([\d.]{1,30}) ?([KMGTPE])i?B?$/i.exec(word) ?? [];
    const prefix = unit?.toUpperCase() ?? "";
    const remedy =
      number === undefined
        ? "Write a number and a unit, such as 30Gi."
        : `Did you mean "${number}${prefix.replace("K", "k")}" or "${number}${prefix}i"?`;
    yield error({ id, word }, `${id}: the ${what} ${quote(word)} is not a quantity.`, remedy);
  } else if (amount === 0n && !mayBeZero) {
    yield error({ id, word }, `${id}: the ${what} must be more than 0.`);
  }
}

export function* checkPath(id: string, word: string): Iterable<Problem> {
  if (word.startsWith("/") && !/\p{Cc}/u.test(word) && !leadsUp(word) && !isLargerThan(word, LIMITS.pathBytes)) return;
  yield error({ id, word }, `${id}: ${quote(word)} cannot be used as a path.`, 'Give an absolute one, without "..".');
}

export function leadsUp(path: string): boolean {
  return path.split("/").includes("..");
}

/** One spelling for each path, as far as that can be told without the filesystem. */
export function normalPath(path: string): string {
  const steps = path.split("/").filter((step) => step !== "" && step !== ".");
  return `/${steps.join("/")}`;
}

function holdsNul(item: Item): boolean {
  const pending: unknown[] = [item];
  for (const value of pending) {
    if (typeof value === "string" && value.includes("\0")) return true;
    if (typeof value === "object" && value !== null) for (const part of Object.values(value)) pending.push(part);
  }
  return false;
}
