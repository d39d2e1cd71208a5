// An object of the inventory as JSON, for crm text and XML to carry.
import type { Item, Section } from "../cib/inventory/schema.ts";
import type { Problem } from "../cib/problem.ts";

export type Fields = Readonly<Record<string, unknown>>;
export type Objection = Pick<Problem, "cause" | "remedy">;

/** Holds fields against the schema. It is passed to those who would otherwise load zod for every configuration. */
export type ItemReader = (section: Section, fields: Fields) => { readonly item: Item } | Objection;

/** The fields that come back empty if they are left out. */
const EMPTY_BY_DEFAULT = new Set(
  `labels annotations parameters options mountOptions values claimTemplates volumes requests nodeSelector preferredNodes
  podAffinity podAntiAffinity lacks env mounts ports`.split(/\s+/),
);

/** What a single-quoted word, or XML, cannot hold as it is. */
const UNSAFE = /['\x7f-\x9f\u2028\u2029\ufffd-\uffff]/g;

export function printFields(fields: Fields, indentation = 0): string {
  const isNeedless = (name: string, value: unknown): boolean =>
    EMPTY_BY_DEFAULT.has(name) && typeof value === "object" && Object.keys(value ?? {}).length === 0;
  return JSON.stringify(
    fields,
    (name, value: unknown) => (isNeedless(name, value) ? undefined : value),
    indentation,
  ).replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Undefined unless the text is a JSON object. The engine's complaint is not passed on, since it may quote a secret. */
export function readFields(text: string): Fields | undefined {
  try {
    const data: unknown = JSON.parse(text);
    return isFields(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

export function isFields(data: unknown): data is Fields {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

export function isNamespaced(section: Section): boolean {
  return section !== "classes" && section !== "volumes";
}
