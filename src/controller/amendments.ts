// The requests that change the ledger. Each takes a draft, and gives the next draft and what to answer once it is committed.
import { formatProblem } from "../cib/problem.ts";
import { validateLeniently } from "../cib/validate.ts";
import { memberOf, withStanding, type Ledger } from "../cluster/ledger.ts";
import type { Request, Wish } from "../cluster/requests.ts";
import { withDrain, withDrainCancelled } from "./drain/wishes.ts";
import { withConfiguration } from "./editions.ts";
import { obstacleToFencing } from "./fenceability.ts";
import { noSuchNode, refusal, type Reply } from "./replies.ts";
import { dismiss, enrol, locate } from "./seating.ts";
import { withLocksLifted } from "./shutdown-locks.ts";
import type { Situation } from "./situation.ts";
import { withTicket } from "./tickets.ts";

const RECEIPTS_KEPT = 256;
const REFUSALS_KEPT = 64;
const REFUSED_EARLIER = refusal(
  "This was refused when it first arrived, for a reason that no longer holds. Ask again.",
);

export interface Amendment {
  readonly draft: Ledger;
  readonly reply: Reply;
}

export function amend(draft: Ledger, request: Request, situation: Situation): Amendment {
  const receipt = draft.receipts.find(({ id }) => id === request.id);
  if (receipt) return { draft, reply: { type: "done", version: receipt.version } };
  const result = carryOut(draft, request, situation);
  if (draft.refusals?.includes(request.id)) return { draft, reply: "type" in result ? result : REFUSED_EARLIER };
  if ("type" in result)
    return { draft: result.type === "refused" ? withRefusal(draft, request) : draft, reply: result };

  const { version } = result.edition;
  const receipts = [...draft.receipts, { id: request.id, version }].slice(-RECEIPTS_KEPT);
  return { draft: request.wish.type === "sync" ? draft : { ...result, receipts }, reply: { type: "done", version } };
}

function withRefusal(draft: Ledger, { id }: Request): Ledger {
  return { ...draft, refusals: [...(draft.refusals ?? []), id].slice(-REFUSALS_KEPT) };
}

function carryOut(draft: Ledger, { id, who, wish }: Request, situation: Situation): Ledger | Reply {
  switch (wish.type) {
    case "edit":
      return edit(draft, wish, who, situation.time.wall);
    case "fence":
    case "clearstate":
      return putDown(draft, wish, who, situation);
    case "enrol":
      return enrol(draft, wish);
    case "dismiss":
      return dismiss(draft, wish.node, situation);
    case "locate":
      return locate(draft, wish.site);
    case "ticket":
      return withTicket(draft, wish);
    case "drain":
      return withDrain(draft, { id, who, node: wish.node, options: wish.options }, situation);
    case "cancel-drain":
      return memberOf(draft, wish.node) ? withDrainCancelled(draft, wish.node, who) : noSuchNode(wish.node, draft);
    case "refresh":
      return withLocksLifted(draft, wish);
    default:
      return draft;
  }
}

function putDown(
  draft: Ledger,
  wish: Extract<Wish, { type: "fence" | "clearstate" }>,
  who: string,
  situation: Situation,
): Ledger | Reply {
  const { node } = wish;
  const member = situation.members.find(({ name }) => name === node);
  if (!member) return noSuchNode(node, draft);
  if (member.witness) return refusal(`${node} is a witness. It runs nothing, so it never needs to be fenced.`);
  const drafted = memberOf(draft, node);
  if (!drafted || drafted.standing.state === "down") return draft;
  if (wish.type === "clearstate") {
    if (member.heard) return refusal(`${node} is running: its heartbeats arrive. Power it off first, or fence it.`);
    if (drafted.timesUp !== wish.timesUp) return refusal(`${node} has rejoined meanwhile. Check again that it is off.`);
    return withStanding(draft, node, { state: "down" }, `${who} declared it off`);
  }
  const obstacle = obstacleToFencing(node, draft, situation.members);
  if (obstacle) return refusal(`${node} cannot be fenced: ${obstacle}.`);
  const verdict = { state: "condemned", cause: "request", ...(wish.cut && { cut: wish.cut }) } as const;
  return withStanding(draft, node, verdict, `${who} asked for it`);
}

function edit(draft: Ledger, wish: Extract<Wish, { type: "edit" }>, who: string, wall: number): Ledger | Reply {
  if (wish.base !== draft.edition.version) {
    const [oldest] = draft.receipts;
    const mayBeForgotten = draft.receipts.length === RECEIPTS_KEPT && oldest && oldest.version > wish.base;
    if (!mayBeForgotten) return { type: "conflict" };
    return refusal("So much has changed since this edit was first sent that it may or may not have been stored.");
  }
  const errors = validateLeniently(wish.configuration).filter(({ severity }) => severity === "error");
  if (errors.length > 0) return { type: "refused", kind: "invalid", reason: errors.map(formatProblem).join("\n") };
  const edited = withConfiguration(draft, wish.configuration, who, wall);
  if (edited !== draft || !wish.bumps) return edited;
  const edition = { ...draft.edition, version: wish.base + 1, who, at: wall, changes: ["raised the epoch"] };
  return { ...draft, edition };
}
