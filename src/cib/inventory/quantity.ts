// Kubernetes' quantities, such as 30Gi, 100m and 1.5e9.
const PATTERN = /^\+?(\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?\d{1,2}))?$/;
const DECIMAL_POWERS: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** In thousandths, rounded up as Kubernetes does. Undefined if it is no quantity. */
export function readQuantity(text: string): bigint | undefined {
  const [, number, suffix = "", exponent] = PATTERN.exec(text) ?? [];
  if (number === undefined) return undefined;
  const [whole = "", fraction = ""] = number.split(".");
  const binary = suffix.endsWith("i") ? 1024n ** BigInt("KMGTPE".indexOf(suffix.charAt(0)) + 1) : 1n;
  const power = 3 - fraction.length + Number(exponent ?? DECIMAL_POWERS[suffix] ?? 0);
  const [amount, scale] = [BigInt(whole + fraction) * binary, 10n ** BigInt(Math.abs(power))];
  return power >= 0 ? amount * scale : (amount + scale - 1n) / scale;
}

/** For a quantity that has been validated. Exact up to 8 PiB. */
export function bytesOf(text: string): number {
  return Number(((readQuantity(text) ?? 0n) + 999n) / 1000n);
}

export function thousandthsOf(text: string): number {
  return Number(readQuantity(text) ?? 0n);
}
