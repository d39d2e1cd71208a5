// The words by which kubectl knows the kinds of the inventory.
import { KINDS, SECTIONS } from "../cib/inventory/names.ts";
import type { Section } from "../cib/inventory/schema.ts";
import { didYouMean, quote } from "../cib/problem.ts";
import { closest } from "../cib/suggest.ts";
import { SystoleError } from "./errors.ts";

interface Spelling {
  /** Also what stands before the slash in an id for `explain`. */
  readonly usual: string;
  readonly short: string;
  readonly plural: string;
  readonly group?: string;
  /** As crm text and messages have it. */
  readonly noun: string;
}

export const SPELLINGS: Readonly<Record<Section, Spelling>> = {
  classes: { usual: "sc", short: "sc", plural: "storageclasses", group: "storage.k8s.io", noun: "storage class" },
  volumes: { usual: "pv", short: "pv", plural: "persistentvolumes", noun: "volume" },
  claims: { usual: "pvc", short: "pvc", plural: "persistentvolumeclaims", noun: "claim" },
  sets: { usual: "statefulset", short: "sts", plural: "statefulsets", group: "apps", noun: "StatefulSet" },
  pods: { usual: "pod", short: "po", plural: "pods", noun: "pod" },
  budgets: { usual: "pdb", short: "pdb", plural: "poddisruptionbudgets", group: "policy", noun: "disruption budget" },
};

const BY_WORD = new Map<string, Section>([
  ...SECTIONS.flatMap((section) => {
    const { short, plural, group } = SPELLINGS[section];
    const words = [short, plural, KINDS[section].toLowerCase()];
    const qualified = group === undefined ? [] : words.map((word) => `${word}.${group}`);
    return [...words, ...qualified].map((word) => [word, section] as const);
  }),
  ["volume", "volumes"],
  ["volumes", "volumes"],
  ["claim", "claims"],
  ["claims", "claims"],
]);

export function sectionNamed(word: string): Section | undefined {
  return BY_WORD.get(word.toLowerCase());
}

/** `otherwise` follows the list of kinds, for a word that resembles none. */
export function requireSection(word: string, otherwise = ""): Section {
  const section = sectionNamed(word);
  if (section !== undefined) return section;
  const kinds = `The kinds are pv, pvc, pods, sts, sc and pdb. ${otherwise}`.trim();
  const remedy = didYouMean(word.length > 3 ? closest(word, BY_WORD.keys()) : undefined) ?? kinds;
  throw new SystoleError("usage", `${quote(word)} is not a kind that systole keeps. ${remedy}`);
}

/** As kubectl prints it, such as `statefulset.apps`. */
export function typeNameOf(section: Section): string {
  return [KINDS[section].toLowerCase(), SPELLINGS[section].group].filter(Boolean).join(".");
}

export function isNamespaced(section: Section): boolean {
  return section !== "classes" && section !== "volumes";
}
