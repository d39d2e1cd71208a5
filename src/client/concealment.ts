// A configuration for eyes that may not see its secrets. The result is for reading, and must never be loaded.
import type { Configuration } from "../cib/configuration.ts";
import { HIDDEN, redact, shownValue } from "../cib/secrets.ts";
import { holdsSecret, isPair, isVariable } from "./secret-places.ts";
import { mapStrings, type Place } from "./strings.ts";

export function withoutSecrets({ xmlIds: _ids, ...configuration }: Configuration): Readonly<Record<string, unknown>> {
  return mapStrings(configuration, (text, place) => {
    if (holdsSecret(text, place) || isVariable(place) || isOpaque(place)) return HIDDEN;
    if (!isPair(place) && place.within !== "labels") return shownValue("", text);
    return shownValue(place.field, redact(text, pairsIn(place.holder)));
  });
}

/** No name tells whether these hold a secret. */
function isOpaque({ field, within }: Place): boolean {
  return (
    within === "annotations" ||
    (within === "recipients" && field === "value") ||
    (within === "foreign" && field === "text")
  );
}

function pairsIn(holder: Place["holder"]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(holder).filter((pair): pair is [string, string] => typeof pair[1] === "string"),
  );
}
