// The requests that change the ledger. Each takes a draft, and gives the next draft and what to answer once it is committed.
import { formatProblem } from "../cib/problem.ts";
import { closest } from "../cib/suggest.ts";
import { validate } from "../cib/validate.ts";
import { memberOf, withStanding, type Ledger } from "../cluster/ledger.ts";
import type { Outcome, Request, Wish } from "../cluster/requests.ts";
import { withConfiguration } from "./editions.ts";
import { obstacleToFencing } from "./fencer.ts";
import type { Situation } from "./situation.ts";

const RECEIPTS_KEPT = 256;

/** A `done` still lacks the point from which it shows. */
export type Reply = Exclude<Outcome, { type: "done" }> | { readonly type: "done"; readonly version: number };

export interface Amendment {
  readonly draft: Ledger;
  readonly reply: Reply;
}

export function amend(draft: Ledger, request: Request, situation: Situation): Amendment {
  const receipt = draft.receipts.find(({ id }) => id === request.id);
  if (receipt) return { draft, reply: { type: "done", version: receipt.version } };
  const result = carryOut(draft, request, situation);
  if ("type" in result) return { draft, reply: result };

  const { version } = result.edition;
  const receipts = [...draft.receipts, { id: request.id, version }].slice(-RECEIPTS_KEPT);
  return { draft: request.wish.type === "sync" ? draft : { ...result, receipts }, reply: { type: "done", version } };
}

function carryOut(draft: Ledger, { who, wish }: Request, situation: Situation): Ledger | Reply {
  if (wish.type === "edit") return edit(draft, wish, who, situation.time.wall);
  if (wish.type !== "fence" && wish.type !== "clearstate") return draft;

  const { node } = wish;
  const member = situation.members.find(({ name }) => name === node);
  if (!member) return noSuchNode(node, draft);
  const drafted = memberOf(draft, node);
  if (drafted?.standing.state === "down") return draft;
  if (wish.type === "clearstate") {
    if (member.heard) return refusal(`${node} is running: its heartbeats arrive. Power it off first, or fence it.`);
    if (drafted?.timesUp !== wish.timesUp)
      return refusal(`${node} has rejoined meanwhile. Check again that it is off.`);
    return withStanding(draft, node, { state: "down" }, `${who} declared it off`);
  }
  const obstacle = obstacleToFencing(node, draft, situation.members);
  if (obstacle) return refusal(`${node} cannot be fenced: ${obstacle}.`);
  return withStanding(draft, node, { state: "condemned", cause: "request" }, `${who} asked for it`);
}

function edit(draft: Ledger, wish: Extract<Wish, { type: "edit" }>, who: string, wall: number): Ledger | Reply {
  if (wish.base !== draft.edition.version) {
    const [oldest] = draft.receipts;
    const mayBeForgotten = draft.receipts.length === RECEIPTS_KEPT && oldest && oldest.version > wish.base;
    if (!mayBeForgotten) return { type: "conflict" };
    return refusal("So much has changed since this edit was first sent that it may or may not have been stored.");
  }
  const errors = validate(wish.configuration).filter(({ severity }) => severity === "error");
  if (errors.length > 0) return { type: "refused", kind: "invalid", reason: errors.map(formatProblem).join("\n") };
  return withConfiguration(draft, wish.configuration, who, wall);
}

export function noSuchNode(node: string, { members }: Ledger): Reply {
  const names = members.map(({ name }) => name);
  const guess = closest(node, names);
  const remedy = guess ? `Did you mean "${guess}"?` : `The nodes are ${names.join(", ")}.`;
  return { type: "refused", kind: "no-such-object", reason: `There is no node ${JSON.stringify(node)}. ${remedy}` };
}

export function refusal(reason: string): Reply {
  return { type: "refused", kind: "failed", reason };
}
