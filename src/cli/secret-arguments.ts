// Secrets that were typed on the command line.
import { conceal, HIDDEN, isSecretName, shownValue } from "../cib/secrets.ts";

/** Any user can read a process's arguments. From here on, they no longer show a secret. */
export function hideFromProcessList(words: readonly string[]): void {
  const shown = words.map((word, index) => (isNamedAsSecret(words, index) ? HIDDEN : shownWord(word)));
  if (shown.some((word, index) => word !== words[index])) process.title = ["systole", ...shown].join(" ");
}

export function holdsSecret(words: readonly string[]): boolean {
  return words.some((word, index) => isNamedAsSecret(words, index) || shownWord(word) !== word);
}

/** Commander quotes the word that it cannot place: a mistyped `--store=URL`, or a password that begins with a dash. */
export function withoutSecrets(complaint: string, words: readonly string[]): string {
  const secrets = words.filter((_, index) => isNamedAsSecret(words, index));
  const hidden = secrets.reduce((text, secret) => text.replace(`'${secret}'`, `'${HIDDEN}'`), complaint);
  return conceal(hidden.replace(/(?<=^error: unknown option '[^=]*)=.*'/s, "'"));
}

/** As the last word of `resource param db set password WORD` is. */
function isNamedAsSecret(words: readonly string[], index: number): boolean {
  return words[index - 2] === "set" && isSecretName(words[index - 1] ?? "");
}

/** Of a webhook's URL, any part but the host may be the secret. */
function shownWord(word: string): string {
  if (/^https?:\/\//i.test(word)) return HIDDEN;
  const [, name, value] = /^([\w.-]+)=(.*)/s.exec(word) ?? [];
  return name === undefined || value === undefined ? conceal(word) : `${name}=${shownValue(name, value)}`;
}
