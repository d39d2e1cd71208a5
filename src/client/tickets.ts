import type { Wish } from "../cluster/requests.ts";
import type { Client, Underway } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { atRest } from "./goals.ts";

const TICKET_NAME = /^[^\s\p{Cc}]{1,256}$/u;

export type TicketChange = Extract<Wish, { type: "ticket" }>["change"];

/** The goal is that all that depends on the ticket has followed. */
export async function changeTicket(client: Client, ticket: string, change: TicketChange): Promise<Underway> {
  if (!TICKET_NAME.test(ticket))
    throw new SystoleError("usage", "A ticket's name has 1 to 256 characters, and no blank.");
  return { ...(await client.request({ type: "ticket", ticket, change })), goal: atRest() };
}
