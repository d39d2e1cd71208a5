// Tells how drains go: a board on a terminal, a line for each change into a pipe, an event for each under --json.
import type { DrainOverview } from "../cluster/drains.ts";
import { boardLines, describeDeparture, summarise } from "./drain-view.ts";
import type { Output } from "./output.ts";

export class DrainProgress {
  readonly #output: Output;
  /** The latest word on each resource of each node. */
  readonly #told = new Map<string, string>();

  constructor(output: Output) {
    this.#output = output;
  }

  begin({ node, id, who, options }: DrainOverview, attached: boolean): void {
    const line = attached
      ? `The drain of ${node} that ${who} began is under way, and keeps its options.`
      : `${node} is cordoned, and its drain has begun.`;
    this.#output.event({ event: attached ? "attached" : "began", node, id, who, options }, [line]);
  }

  show(drains: readonly DrainOverview[]): void {
    const height = this.#output.boardHeight;
    if (height > 0) {
      this.#output.board(boardLines(drains, height));
      return;
    }
    for (const { node, departures } of drains) {
      for (const departure of departures) {
        const [key, line] = [`${node} ${departure.resource}`, describeDeparture(departure)];
        if (this.#told.get(key) === line) continue;
        this.#told.set(key, line);
        this.#output.event({ event: "step", node, ...departure }, [drains.length > 1 ? `${node}: ${line}` : line]);
      }
    }
  }

  /** For people, the error says why one is not done. */
  end(drain: DrainOverview): void {
    const { node, id, outcome } = drain;
    if (outcome === undefined) return;
    const lines = [`${node} is drained: ${summarise(drain)}.`, ...outcome.reasons];
    const event = { event: "ended", node, id, outcome: outcome.type, reasons: outcome.reasons };
    this.#output.event(event, outcome.type === "done" ? lines : []);
  }
}
