// The cluster in one look: a verdict, the facts that it rests on, and what to see to first.
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { isRunning } from "../../cluster/conditions.ts";
import type { Status } from "../../web/schemas.ts";
import { concernsOf, verdictOf, type Concern } from "../model/attention.ts";
import { withoutRoutineParts } from "../model/rows.ts";
import { isUp, type State } from "../model/state.ts";
import { useCluster } from "./context.ts";
import { ToneIcon } from "./icons.tsx";
import { Few } from "./parts.tsx";

const UNKNOWN: State = { label: "State unknown", tone: "unknown" };

export function Glance(): VNode {
  const { status, loss } = useCluster();
  const concerns = useMemo(() => concernsOf(status), [status]);
  const verdict = loss ? UNKNOWN : verdictOf(status, concerns);
  useEffect(() => {
    if (!loss) document.title = `${verdict.label} · systole`;
  }, [verdict.label]);

  return (
    <section class="panel glance" aria-label="At a glance">
      <div class="summary">
        <div class="verdict">
          <ToneIcon tone={verdict.tone} />
          <div>
            <h1 aria-live="polite">{verdict.label}</h1>
            <p>{loss ? "This is what was last seen" : activityOf(status)}</p>
          </div>
        </div>
        <dl class="facts">
          {factsOf(status).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </div>
      <Few items={concerns} first={4} class="concerns">
        {(concern) => <ConcernRow concern={concern} />}
      </Few>
    </section>
  );
}

function activityOf({ waitingFor: [first, ...others], version }: Status): string {
  if (first === undefined) return `Settled on configuration ${version}`;
  return `Waiting for ${first}${others.length > 0 ? `, and ${others.length} more` : ""}`;
}

function factsOf({ quorum, controller, nodes, resources: all, store }: Status): (readonly [string, string])[] {
  const resources = withoutRoutineParts(all);
  const running = resources.filter(isRunning).length;
  return [
    ["Quorum", quorum ? "Yes" : "No"],
    ["Controller", controller ?? "None"],
    ["Nodes up", `${nodes.filter(isUp).length} of ${nodes.length}`],
    ["Running", `${running.toLocaleString("en")} of ${resources.length.toLocaleString("en")}`],
    ...(store?.copies === undefined ? [] : [["Store copies", `${store.followers + 1} of ${store.copies}`] as const]),
  ];
}

function ConcernRow({ concern: { tone, title, detail, subject } }: { concern: Concern }): VNode {
  const { inspect } = useCluster();
  return (
    <li>
      <ToneIcon tone={tone} />
      <p>
        {subject ? (
          <button class="link" onClick={() => inspect(subject)}>
            {title}
          </button>
        ) : (
          <strong>{title}</strong>
        )}
        <span class="dim" title={detail}>
          {detail}
        </span>
      </p>
    </li>
  );
}
