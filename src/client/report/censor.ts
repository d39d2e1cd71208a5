// Takes the secrets out of all that goes into a report. It learns them first, so that it knows them wherever they turn up.
import { HIDDEN, isSecretName, redact, shownValue, withoutPrivateKeys } from "../../cib/secrets.ts";
import { parseBoolean } from "../../cib/values.ts";
import { holdsSecret, isFreeText, isVariable } from "../secret-places.ts";
import { mapStrings, type Place } from "../strings.ts";

/** A shorter one is hidden where it is set. To hide it everywhere would blank out innocent text. */
const SHORTEST_SOUGHT = 4;

const JOIN_TOKEN = /systole1-[\w-]{16,}/g;

/** No pattern of a secret reaches across a line, so many texts can be redacted as one. */
const SEPARATOR = "\n\0\n";

export class Censor {
  readonly #secrets = new Set<string>();
  /** Such as URLs and command lines, of which only a part is secret. */
  readonly #bearers = new Set<string>();

  learnSecret(secret: string): void {
    // `ssl_key=true` is a switch.
    if (secret.length >= SHORTEST_SOUGHT && parseBoolean(secret) === undefined) this.#secrets.add(secret);
  }

  learnWithin(text: string): void {
    if (shownValue("", text) !== text) this.#bearers.add(text);
  }

  /** `model` is made of configurations and statuses. */
  learnFrom(model: unknown): void {
    mapStrings(model, (text, place) => {
      if (holdsSecret(text, place)) this.learnSecret(text);
      else if (isFreeText(place)) this.learnWithin(text);
      return text;
    });
  }

  /** The result is still valid. */
  model<Model>(model: Model): Model {
    const hidden = mapStrings(model, (text, place) => (holdsSecret(text, place) || isVariable(place) ? HIDDEN : text));
    return this.#redact(hidden, isFreeText);
  }

  /** Any plain data, such as the history. */
  data<Data>(data: Data): Data {
    const isNamedSecret = ({ field }: Place): boolean => field !== "key" && isSecretName(field);
    return this.#redact(
      mapStrings(data, (text, place) => (isNamedSecret(place) ? HIDDEN : text)),
      () => true,
    );
  }

  /** A line of JSON stays one, and its escapes hide nothing. */
  log(text: string): string {
    const lines = withoutPrivateKeys(text).split("\n").map(recordOf);
    return this.data(lines)
      .map((line) => (typeof line === "string" ? line : JSON.stringify(line)))
      .join("\n");
  }

  #redact<Data>(data: Data, applies: (place: Place) => boolean): Data {
    const distinct = new Set<string>();
    mapStrings(data, (text, place) => {
      if (applies(place)) distinct.add(text);
      return text;
    });
    const known = Object.fromEntries([
      ...[...this.#secrets].map((secret, index) => [`secret${index}`, secret] as const),
      ...[...this.#bearers].map((text, index) => [`text${index}`, text] as const),
    ]);
    const joined = [...distinct].map((text) => withoutPrivateKeys(text.replaceAll("\0", "\ufffd"))).join(SEPARATOR);
    const parts = shownValue("", redact(joined, known)).replace(JOIN_TOKEN, HIDDEN).split(SEPARATOR);
    const redacted = new Map([...distinct].map((text, index) => [text, parts[index]]));
    return mapStrings(data, (text, place) => (applies(place) ? (redacted.get(text) ?? HIDDEN) : text));
  }
}

function recordOf(line: string): object | string {
  try {
    return line.startsWith("{") ? (JSON.parse(line) as object) : line;
  } catch {
    return line;
  }
}
