import type { VNode } from "preact";
import { isPending, stepOf, tally, whyOf } from "../../cluster/drain-progress.ts";
import type { Departure, DrainStatus } from "../../web/schemas.ts";
import type { Tone } from "../model/state.ts";
import { clauses, timeOf } from "../model/words.ts";
import { useCluster } from "./context.ts";
import { ToneIcon } from "./icons.tsx";
import { Few, Panel } from "./parts.tsx";

/** One that has ended matters for as long as its cordon lasts. */
export function Drains(): VNode {
  const { drains = [], nodes } = useCluster().status;
  const current = drains.filter(
    ({ node, outcome }) => !outcome || nodes.some(({ name, cordoned }) => name === node && cordoned),
  );
  return (
    <>
      {current.map((drain) => (
        <Drain key={drain.node} drain={drain} />
      ))}
    </>
  );
}

function Drain({ drain }: { drain: DrainStatus }): VNode {
  const { node, outcome, departures, at } = drain;
  const leaving = departures.filter(({ step }) => step !== "staying");
  const gone = leaving.filter((departure) => !isPending(departure)).length;
  const state = outcome ? outcome.type.replace("-", " ") : `since ${timeOf(at)}`;
  return (
    <Panel title={`Drain of ${node}`} class="drain" tools={<span class="dim">{`${tally(drain)} · ${state}`}</span>}>
      {leaving.length > 0 && (
        <progress aria-label={`Resources that have left ${node}`} value={gone} max={leaving.length} />
      )}
      <Few items={departures.toSorted((one, other) => rankOf(one) - rankOf(other))} first={4} class="pairs">
        {(departure) => (
          <li key={departure.resource}>
            <ToneIcon tone={toneOf(departure)} />
            <span class="key">{departure.resource}</span>
            <span class="dim">{progressOf(departure)}</span>
          </li>
        )}
      </Few>
    </Panel>
  );
}

/** Those on their way, then those that queue, then the finished. */
function rankOf(departure: Departure): number {
  return isPending(departure) ? Number(departure.step === "queued") : 2;
}

function progressOf(departure: Departure): string {
  const why = whyOf(departure);
  return departure.step === "queued" && why ? why : clauses(stepOf(departure), why);
}

function toneOf(departure: Departure): Tone {
  if (departure.step === "queued") return "held";
  if (departure.step === "staying") return "warn";
  return isPending(departure) ? "busy" : "good";
}
