import { closest } from "../cib/suggest.ts";
import type { Ledger } from "../cluster/ledger.ts";
import type { Outcome } from "../cluster/requests.ts";

/** A `done` still lacks the point from which it shows. */
export type Reply = Exclude<Outcome, { type: "done" }> | { readonly type: "done"; readonly version: number };

export function noSuchNode(node: string, { members }: Ledger): Reply {
  const names = members.map(({ name }) => name);
  const guess = closest(node, names);
  const remedy = guess ? `Did you mean "${guess}"?` : `The nodes are ${names.join(", ")}.`;
  return { type: "refused", kind: "no-such-object", reason: `There is no node ${JSON.stringify(node)}. ${remedy}` };
}

export function refusal(reason: string, kind: "failed" | "exists" = "failed"): Reply {
  return { type: "refused", kind, reason };
}
