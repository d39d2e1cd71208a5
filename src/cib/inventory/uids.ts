/**
 * A uid in the shape of a UUID. Deciding code draws no random numbers, so it is a hash of `seed`, which must never
 * recur: a time, a version and a name, or else something random.
 */
export function uidFrom(seed: string): string {
  let hash = 0x6c62272e07bb014262b821756295c58dn;
  // FNV-1a, twice over, so that the end of the seed stirs every digit.
  for (const character of seed + seed.padEnd(16)) {
    hash = BigInt.asUintN(128, (hash ^ BigInt(character.codePointAt(0) ?? 0)) * 0x1000000000000000000013bn);
  }
  const digits = hash.toString(16).padStart(32, "0");
  return digits.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12})$/, "$1-$2-8$3-8$4-$5");
}
