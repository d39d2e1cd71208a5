// Where secrets stand in a configuration or a status, for all that hides them.
import { isSecretName } from "../cib/secrets.ts";
import type { Place } from "./strings.ts";

/** The fields of the model whose own fields are named by the operator. */
const PAIRS = new Set(["values", "parameters", "attributes", "options", "annotations", "meta"]);
/** The other fields of the model that hold free text. The rest are ids and keywords, which a replay needs as they are. */
const PROSE = new Set([
  "description",
  "value",
  "command",
  "args",
  "path",
  "image",
  "workingDir",
  "exitReason",
  "who",
  "changes",
]);

/** It repeats a whole manifest. */
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function holdsSecret(text: string, { field, within, holder, previous }: Place): boolean {
  if (PAIRS.has(within)) return isSecretName(field) || field === LAST_APPLIED;
  // A webhook's address is often its only password.
  if (within === "recipients" && field === "value") return text.includes("://");
  const name = field === "value" ? (holder.name ?? holder.attribute) : flagIn(previous);
  return typeof name === "string" && isSecretName(name);
}

/** As the `--password` before the last word of `["db", "--password", "WORD"]`. */
function flagIn(word: unknown): string | undefined {
  return typeof word === "string" && /^-[^=]+$/.test(word) ? word : undefined;
}

/** The value of a pod's variable, whose name tells too little. */
export function isVariable({ field, within }: Place): boolean {
  return within === "env" && field === "value";
}

export function isPair({ within }: Place): boolean {
  return PAIRS.has(within);
}

export function isFreeText(place: Place): boolean {
  return isPair(place) || PROSE.has(place.field);
}
