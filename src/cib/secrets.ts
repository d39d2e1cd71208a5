// Agents do not mark their secrets reliably, so they are told by name. Hiding too much does less harm than too little.

const SECRET_NAME = /passw|passphrase|pass$|pwd|secret|token|credential|community|key$/i;

const END_OF_NAME = String.raw`(?:(?:passw|passphrase|pwd|secret|token|credential|community)[\w.-]{0,64}|pass|key)`;
const VALUE = String.raw`("[^"\n]{1,1024}"|'[^'\n]{1,1024}'|[^\s,;&"']+)`;
/** Each of these captures what leads up to a secret within a longer text, and then the secret. */
const IN_URL = /(:\/\/[^\s:/@]{0,256}:)(?!\d+\/)(\S{1,1024})(?=@)/g;
const IN_ASSIGNMENT = new RegExp(`(${END_OF_NAME}=)${VALUE}`, "gi");
const AFTER_SCHEME = /(\bBearer +|\bAuthorization"?: *"?\w+ +)([\w.~+/=-]{8,})/gi;
const PRIVATE_KEY =
  /()(-----BEGIN [A-Z ]{0,32}PRIVATE KEY-----(?:(?:\s|\\[rn])+[\w+/=]{16,})*(?:[^"-]{0,32}-----END [A-Z ]+-----)?)/g;
const AFTER_FLAG = new RegExp(String.raw`(--[\w-]{0,64}?${END_OF_NAME} +)(?!-)${VALUE}`, "gi");
/** As in JSON, YAML, a header or an INI file, but not as in `secrets.example:8200`. */
const IN_SETTING = new RegExp(String.raw`(${END_OF_NAME}(?:["'] ?: ?|: | = ?))${VALUE}`, "gi");

const UNMISTAKABLE = [PRIVATE_KEY, IN_URL, IN_ASSIGNMENT, AFTER_SCHEME];
/** In a message, `--token needs a value` and `bad key: try again` hold no secret. So these go for values alone. */
const WITHIN_VALUES = [...UNMISTAKABLE, AFTER_FLAG, IN_SETTING];

/** `bypass=1` within a value must not blank out every 1. */
const SHORTEST_INNER_SECRET = 4;
/** A longer secret may be cut where output is capped, so its pieces are hidden too. */
const LONGEST_WHOLE_SECRET = 1024;

export const HIDDEN = "******";

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Blanks out what the text itself gives away as a secret, such as a URL's password or a private key. */
export function conceal(text: string): string {
  return blankOut(UNMISTAKABLE, text);
}

/** A key spans lines, so it must go before a text is split. */
export function withoutPrivateKeys(text: string): string {
  return blankOut([PRIVATE_KEY], text);
}

/** The value of a parameter or an attribute, as far as it may be shown. */
export function shownValue(name: string, value: string): string {
  return isSecretName(name) ? HIDDEN : blankOut(WITHIN_VALUES, value);
}

function blankOut(patterns: readonly RegExp[], text: string): string {
  return patterns.reduce((shown, pattern) => shown.replace(pattern, `$1${HIDDEN}`), text);
}

/** Blanks out the secrets of these parameters too, wherever they occur in the text. */
export function redact(text: string, parameters: Readonly<Record<string, string>>): string {
  const secrets = [...Object.entries(parameters), ...variablesIn(parameters.pod_env)]
    .flatMap(([name, value]) => (isSecretName(name) ? [value, ...secretsWithin(value)] : secretsWithin(value)))
    // Output is logged line by line, so each line of a secret must be known alone.
    .flatMap((secret) => secret.split(/\r?\n/))
    .filter((secret) => secret.trim() !== "")
    .flatMap(spellingsOf);
  // Longest first, or a secret that contains another would be left half visible.
  const longestFirst = [...new Set(secrets)].sort((left, right) => right.length - left.length);
  return conceal(longestFirst.reduce((redacted, secret) => redacted.replaceAll(secret, HIDDEN), text));
}

/** A pod's environment is one parameter, a JSON array of `NAME=VALUE`. Each variable counts as a parameter by itself. */
function variablesIn(list = "[]"): [name: string, value: string][] {
  try {
    return (JSON.parse(list) as string[]).map((pair) => [pair.split("=", 1).join(), pair.slice(pair.indexOf("=") + 1)]);
  } catch {
    return [];
  }
}

function secretsWithin(value: string): string[] {
  return WITHIN_VALUES.flatMap((pattern) => [...value.matchAll(pattern)])
    .map(([, , secret = ""]) => secret.replace(/^["']|["']$/g, ""))
    .flatMap((secret) => [secret, percentDecoded(secret)])
    .filter((secret) => secret.length >= SHORTEST_INNER_SECRET);
}

/** As it is, and as a shell's trace, `printf %q`, Python, JSON and a URL would write it. */
function spellingsOf(secret: string): string[] {
  const escaped = secret.replace(/['\\]/g, "\\$&");
  return [
    secret,
    secret.replaceAll("'", String.raw`'\''`),
    secret.replaceAll("'", `'"'"'`),
    secret.replace(/["$`\\]/g, "\\$&"),
    secret.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]/g, "\\$&"),
    escaped,
    escaped.replaceAll("\t", "\\t").replace(/[^ -~]+/g, (run) => spellBytes(run, "\\", 8)),
    JSON.stringify(secret).slice(1, -1),
    secret.replace(/[^\w.~-]+/g, (run) => spellBytes(run, "%", 16)),
    secret.replace(/[^\w.~!'()*-]+/g, (run) => spellBytes(run, "%", 16)),
    ...(secret.length > LONGEST_WHOLE_SECRET ? (secret.match(/.{32}/gs) ?? []) : []),
  ];
}

function spellBytes(text: string, prefix: string, radix: 8 | 16): string {
  const digits = [...new TextEncoder().encode(text)].map((byte) => byte.toString(radix).toUpperCase());
  return digits.map((byte) => prefix + byte.padStart(radix === 8 ? 3 : 2, "0")).join("");
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
