import type { VNode } from "preact";
import type { Locks as LockList } from "../../web/schemas.ts";
import { useNow } from "../live/use-now.ts";
import { useQuery } from "../live/use-query.ts";
import { holdingsOf, occasionForLocks } from "../model/locks.ts";
import { useCluster } from "./context.ts";
import { ToneIcon } from "./icons.tsx";
import { Few, Notice, Panel } from "./parts.tsx";

/** A stranger's lock comes with no event. */
const LOOK_AGAIN_MS = 300_000;
const REST_MS = 5000;

export function Locks(): VNode | null {
  const { api, status, loss } = useCluster();
  const now = useNow(10_000);
  const occasion = !loss && `${Math.floor(now / LOOK_AGAIN_MS)} ${occasionForLocks(status)}`;
  const { answer, error } = useQuery<LockList>(api, "locks", occasion, REST_MS);
  const holdings = answer ? holdingsOf(answer, loss?.since ?? Date.now()) : [];
  const trouble = !loss && error;
  if (holdings.length === 0 && !trouble) return null;
  return (
    <Panel title="Volume locks">
      {trouble && <Notice tone="warn">The locks could not be read just now. {trouble.message}</Notice>}
      <Few items={holdings} first={4} class="pairs">
        {({ volume, tone, text }) => (
          <li>
            <ToneIcon tone={tone} />
            <span class="key" title={volume}>
              {volume}
            </span>
            <span class="dim">{text}</span>
          </li>
        )}
      </Few>
    </Panel>
  );
}
