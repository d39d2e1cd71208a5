import type { Ledger } from "../cluster/ledger.ts";
import type { Notice, Report, Slot } from "../cluster/messages.ts";
import type { Revision } from "../cluster/revision.ts";
import { type Caller, runScript } from "./caller.ts";
import { decodeIfSound, encode } from "./format.ts";
import type { Keys } from "./keys.ts";
import { decodeLedger, ledgerText } from "./ledger-text.ts";
import { decodeReport, reportText } from "./report-text.ts";
import { FETCH } from "./scripts.ts";

export function parseRevision(text: string): Revision {
  const [era, serial] = text.split(":");
  return { era: Number(era), serial: Number(serial) };
}

/** Empty slots are left out. */
export async function fetchNotices<S extends Slot>(
  connection: Caller,
  keys: Keys,
  slots: readonly S[],
): Promise<Notice<S>[]> {
  if (slots.length === 0) return [];
  const reply = await runScript(connection, FETCH, [keys.notices, keys.index], slots);
  const [bodies, revisions] = reply as [(string | null)[], (string | null)[]];
  return slots.flatMap((slot, i) => {
    const [body, revision] = [decodeBody(slot, bodies[i] ?? ""), revisions[i]];
    return body && revision ? [{ slot, revision: parseRevision(revision), body } as Notice<S>] : [];
  });
}

export function encodeBody({ slot, body }: Notice): string {
  if (slot === "ledger") return ledgerText(body as Ledger, encode);
  return slot.startsWith("report/") ? reportText(body as Report) : encode(body);
}

function decodeBody(slot: Slot, text: string): unknown {
  const decode = slot === "ledger" ? decodeLedger : slot.startsWith("report/") ? decodeReport : decodeIfSound;
  return decode(text, `the store's ${slot}`);
}
