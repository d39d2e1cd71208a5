// Most of a ledger is its edition, which few writes change. Its text is made once, and not parsed again.
import type { Edition, Ledger } from "../cluster/ledger.ts";
import { decodeIfSound, withField } from "./format.ts";

let latest: { readonly edition: Edition; readonly json: string } | undefined;

/** The edition comes last. `write` is `encode`, or `JSON.stringify` for a ledger within something else. */
export function ledgerText({ edition, ...rest }: Ledger, write: (value: object) => string): string {
  if (latest?.edition !== edition) latest = { edition, json: JSON.stringify(edition) };
  return withField(write(rest), "edition", latest.json);
}

/** Like `decodeIfSound`. If the text ends with the edition that was last written, that very object is used. */
export function decodeLedger(text: string, where: string): Ledger | undefined {
  if (latest) {
    const ending = withField("}", "edition", latest.json);
    if (text.endsWith(ending)) {
      const rest = decodeIfSound(`${text.slice(0, -ending.length)}}`, where) as Omit<Ledger, "edition"> | undefined;
      return rest && { ...rest, edition: latest.edition };
    }
  }
  return decodeIfSound(text, where) as Ledger | undefined;
}
