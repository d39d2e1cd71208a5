import type { Command } from "commander";
import { noSuch } from "../client/lookup.ts";
import { changeTicket, type TicketChange } from "../client/tickets.ts";
import type { Overview } from "../cluster/overview.ts";
import { addCommand } from "./command.ts";
import { awaitOutcome, type View } from "./outcome.ts";
import { ticketRow } from "./status-view.ts";
import { table } from "./table.ts";

const CHANGES: readonly { change: TicketChange; summary: string; question?: (name: string) => string }[] = [
  {
    change: "grant",
    summary: "Let what depends on a ticket run in this cluster",
    question: (name) => `Grant ${name}? If another site still holds it, its resources will run twice.`,
  },
  {
    change: "revoke",
    summary: "Take a ticket away, so that its loss-policy applies",
    question: (name) => `Revoke ${name}? With loss-policy=fence, the nodes that run its resources are fenced.`,
  },
  { change: "standby", summary: "Stop or demote what depends on a ticket, without fencing" },
  { change: "activate", summary: "End the standby of a ticket" },
];

export function registerTicket(program: Command): void {
  const ticket = addCommand(program, {
    usage: "ticket",
    summary: "Grant and revoke the tickets that let resources run at this site",
    hasDryRun: true,
    examples: ["systole ticket grant site-a", "systole ticket status"],
  });
  addCommand(ticket, {
    usage: "status [ticket]",
    aliases: ["show", "list"],
    summary: "Show the tickets that have a state, or that a constraint names",
    examples: ["systole ticket status"],
    async run(context, [name]) {
      const { data, lines } = ticketsView(await (await context.client()).status(), name);
      context.output.result(data, lines);
    },
  });
  for (const { change, summary, question } of CHANGES) {
    addCommand(ticket, {
      usage: `${change} <ticket>`,
      summary,
      details: question && "On a terminal it asks first, unless given --force.",
      examples: [`systole ticket ${change} site-a`],
      async run(context, [name = ""]) {
        if (question) await context.confirm(question(name));
        const underway = await changeTicket(await context.client(), name, change);
        await awaitOutcome(context, underway, (overview) => ticketsView(overview, name));
      },
    });
  }
}

function ticketsView({ tickets: all = [] }: Overview, name: string | undefined): View {
  const tickets = all.filter((ticket) => ticket.name === (name ?? ticket.name));
  if (name !== undefined && tickets.length === 0) {
    throw noSuch(
      "ticket",
      name,
      all.map((ticket) => ticket.name),
      'Run "systole ticket status" for the list.',
    );
  }
  return { data: { tickets }, lines: tickets.length > 0 ? table(tickets.map(ticketRow)) : ["There are no tickets."] };
}
