import type { Notice, Slot } from "../cluster/messages.ts";
import type { Revision } from "../cluster/revision.ts";
import { type Caller, runScript } from "./caller.ts";
import { decodeIfSound } from "./format.ts";
import type { Keys } from "./keys.ts";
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
    const [body, revision] = [decodeIfSound(bodies[i] ?? "", `the store's ${slot}`), revisions[i]];
    return body && revision ? [{ slot, revision: parseRevision(revision), body } as Notice<S>] : [];
  });
}
