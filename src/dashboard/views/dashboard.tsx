// The page of one who has a token.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Action, Session } from "../../web/schemas.ts";
import type { Api } from "../live/api.ts";
import { useFeed } from "../live/use-feed.ts";
import { useQuery } from "../live/use-query.ts";
import type { Subject } from "../model/attention.ts";
import { LOSS_TITLES } from "../model/feed.ts";
import { ClusterContext, type Cluster } from "./context.ts";
import { Details } from "./details.tsx";
import { Drains } from "./drains.tsx";
import { Glance } from "./glance.tsx";
import { Badge } from "./icons.tsx";
import { Locks } from "./locks.tsx";
import { LossNotice } from "./loss-notice.tsx";
import { PlanDialog } from "./plan-dialog.tsx";
import { Resources } from "./resources.tsx";
import { Timeline } from "./timeline.tsx";
import { TopBar } from "./top-bar.tsx";

const LINK_STATES = {
  connecting: { label: "Connecting", tone: "busy" },
  live: { label: "Live", tone: "good" },
  stale: { label: "Not live", tone: "bad" },
} as const;

export function Dashboard({ api, onSignOut }: { api: Api; onSignOut: () => void }): VNode {
  const feed = useFeed(api);
  const { status, loss } = feed;
  const session = useQuery<Session>(
    api,
    "session",
    status !== undefined && loss?.of !== "server" && "connected",
  ).answer;
  const [subject, inspect] = useState<Subject>();
  const [action, propose] = useState<Action>();
  const cluster: Cluster | undefined = status &&
    session && { ...feed, status, api, role: session.role, inspect, propose };

  useEffect(() => {
    if (loss) document.title = `${LOSS_TITLES[loss.of]} · systole`;
  }, [loss?.of]);

  return (
    <>
      <TopBar>
        <Badge state={LINK_STATES[loss ? "stale" : cluster ? "live" : "connecting"]} />
        <span class="session">{session && `${session.role} token`}</span>
        <button class="quiet" onClick={onSignOut}>
          Sign out
        </button>
      </TopBar>
      <main class={loss ? "stale" : undefined}>
        {loss && <LossNotice loss={loss} hasPicture={cluster !== undefined} />}
        {cluster && (
          <ClusterContext.Provider value={cluster}>
            <div class="columns">
              <div class="column">
                <Glance />
                <Resources />
              </div>
              <div class="column side">
                <Drains />
                <Locks />
                <Timeline />
              </div>
            </div>
            {subject && <Details subject={subject} onClose={() => inspect(undefined)} />}
            {action && <PlanDialog proposed={action} onClose={() => propose(undefined)} />}
          </ClusterContext.Provider>
        )}
      </main>
    </>
  );
}
