// Agents do not mark their secrets reliably, so they are told by name. Hiding too much does less harm than too little.

const SECRET_NAME = /passw|passphrase|pass$|pwd|secret|token|credential|community|key$/i;

export const HIDDEN = "******";

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Blanks out the values of secret parameters, wherever they occur in the text. */
export function redact(text: string, parameters: Readonly<Record<string, string>>): string {
  const secrets = Object.entries(parameters)
    .filter(([name]) => isSecretName(name))
    // Output is logged line by line, so each line of a secret must be known alone.
    .flatMap(([, value]) => value.split(/\r?\n/))
    .filter((secret) => secret.trim() !== "")
    // Longest first, or a secret that contains another would be left half visible.
    .sort((left, right) => right.length - left.length);
  return secrets.reduce((redacted, secret) => redacted.replaceAll(secret, HIDDEN), text);
}
