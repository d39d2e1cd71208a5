// A configuration for eyes that may not see its secrets. The result is for reading, and must never be loaded.
import type { Configuration } from "../cib/configuration.ts";
import { HIDDEN, isSecretName, redact, shownValue } from "../cib/secrets.ts";

type Fields = Readonly<Record<string, unknown>>;

/** The fields whose own fields the operator names. */
const PAIRS = new Set(["values", "options", "parameters", "meta", "labels"]);

export function withoutSecrets({ xmlIds: _ids, ...configuration }: Configuration): Fields {
  return JSON.parse(JSON.stringify(configuration), conceal) as Fields;
}

function conceal(field: string, value: unknown): unknown {
  if (typeof value === "string") return shownValue("", value);
  if (Array.isArray(value)) return concealList(field, value);
  if (typeof value !== "object" || value === null) return value;
  // One of kubectl's annotations repeats the whole manifest.
  if (field === "annotations") return Object.fromEntries(Object.keys(value).map((name) => [name, HIDDEN]));
  if (PAIRS.has(field)) return concealPairs(value as Record<string, string>);
  const { attribute } = value as Fields;
  return typeof attribute === "string" && isSecretName(attribute) ? hiding(value, "value") : value;
}

function concealList(field: string, list: readonly unknown[]): readonly unknown[] {
  switch (field) {
    // No name gives these away: a webhook's whole URL is its secret, and so may any variable or foreign XML be.
    case "recipients":
    case "env":
      return list.map((item) => hiding(item as Fields, "value"));
    case "foreign":
      return list.map((item) => hiding(item as Fields, "text"));
    case "command":
    case "args":
      return list.map((word, index) => (isSecretFlag(String(list[index - 1])) ? HIDDEN : word));
    default:
      return list;
  }
}

function concealPairs(pairs: Readonly<Record<string, string>>): Fields {
  return Object.fromEntries(
    Object.entries(pairs).map(([name, value]) => [name, shownValue(name, redact(value, pairs))]),
  );
}

function isSecretFlag(word: string): boolean {
  return /^-[^=]+$/.test(word) && isSecretName(word);
}

function hiding(fields: object, name: string): object {
  return name in fields ? { ...fields, [name]: HIDDEN } : fields;
}
