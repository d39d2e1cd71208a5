import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { HistoryEntry } from "../../web/schemas.ts";
import { keyOf, momentOf, TOPICS, type Topic } from "../model/timeline.ts";
import { dayOf, timeOf } from "../model/words.ts";
import { useCluster } from "./context.ts";
import { ToneIcon } from "./icons.tsx";
import { Choice, Few, Panel } from "./parts.tsx";

export function Timeline(): VNode {
  const { history } = useCluster();
  const [topic, setTopic] = useState<Topic>("All");
  const entries = useMemo(() => history.filter(TOPICS[topic]), [history, topic]);
  const tools = <Choice label="Events" options={TOPICS} value={topic} onChange={setTopic} />;
  return (
    <Panel title="Timeline" class="timeline" tools={tools}>
      <div class="scroller" tabIndex={0} role="group" aria-label="Events, the latest first">
        <Moments entries={entries} first={40} />
      </div>
    </Panel>
  );
}

/** The latest first. */
export function Moments({ entries, first }: { entries: readonly HistoryEntry[]; first: number }): VNode {
  if (entries.length === 0) return <p class="empty">Nothing has happened lately.</p>;
  const today = dayOf(Date.now());
  return (
    <Few items={entries.toReversed()} first={first} class="moments">
      {(entry) => {
        const { tone, title, detail } = momentOf(entry);
        const day = dayOf(entry.at);
        return (
          <li key={keyOf(entry)} class={entry.type}>
            <time dateTime={entry.at}>{timeOf(entry.at)}</time>
            <ToneIcon tone={tone} />
            <div>
              <p class="title">{title}</p>
              <p class="dim" title={detail}>
                {day === today ? detail : `${day} · ${detail}`}
              </p>
            </div>
          </li>
        );
      }}
    </Few>
  );
}
