// Tickets are in the ledger but not in the configuration, so that no rollback or restore can grant one.
import { quote } from "../cib/problem.ts";
import type { TicketState } from "../cib/status.ts";
import { closest } from "../cib/suggest.ts";
import type { Happening } from "../cluster/history.ts";
import type { Ledger } from "../cluster/ledger.ts";
import type { Wish } from "../cluster/requests.ts";
import type { Reply } from "./replies.ts";

type TicketWish = Extract<Wish, { type: "ticket" }>;

const TICKET_LIMIT = 1024;

const CHANGES: Record<TicketWish["change"], Partial<TicketState>> = {
  grant: { granted: true, wasGranted: true },
  revoke: { granted: false },
  standby: { standby: true },
  activate: { standby: false },
};

/** Those that have a state, and those that only a constraint names. */
export function ticketsOf({ tickets = [], edition }: Ledger): TicketState[] {
  const named = edition.configuration.constraints.flatMap((each) => (each.kind === "ticket" ? [each.ticket] : []));
  const stateless = [...new Set(named)].filter((name) => !tickets.some((ticket) => ticket.name === name));
  return [...tickets, ...stateless.map(blankTicket)];
}

/** A ticket may be granted before a constraint names it. Any other change to an unknown one is taken for a typo. */
export function withTicket(draft: Ledger, { ticket: name, change }: TicketWish): Ledger | Reply {
  const known = ticketsOf(draft);
  const before = known.find((ticket) => ticket.name === name);
  if (!before && change !== "grant") {
    const names = known.map((ticket) => ticket.name);
    const guess = closest(name, names);
    const remedy = guess ? `Did you mean "${guess}"?` : 'Run "systole ticket status" for the list.';
    return { type: "refused", kind: "no-such-object", reason: `There is no ticket ${quote(name)}. ${remedy}` };
  }
  const others = (draft.tickets ?? []).filter((ticket) => ticket !== before);
  if (others.length >= TICKET_LIMIT) {
    return { type: "refused", kind: "invalid", reason: `A cluster keeps at most ${TICKET_LIMIT} tickets.` };
  }
  return { ...draft, tickets: [...others, { ...(before ?? blankTicket(name)), ...CHANGES[change] }] };
}

export function changesOfTickets(before: Ledger, after: Ledger): Happening[] {
  if (before.tickets === after.tickets) return [];
  return (after.tickets ?? []).flatMap(({ name, granted, standby }): Happening[] => {
    const old = before.tickets?.find((ticket) => ticket.name === name) ?? blankTicket(name);
    if (old.granted !== granted) return [{ type: "ticket", ticket: name, state: granted ? "granted" : "revoked" }];
    return old.standby === standby ? [] : [{ type: "ticket", ticket: name, state: standby ? "standby" : "active" }];
  });
}

function blankTicket(name: string): TicketState {
  return { name, granted: false, standby: false, wasGranted: false };
}
