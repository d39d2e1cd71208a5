// What the page knows of the cluster, and whether that can be trusted.
import type { Events, HistoryEntry, Status } from "../../web/schemas.ts";
import { mergeHistory } from "./timeline.ts";

export interface Loss {
  readonly of: "server" | "cluster" | "quorum" | "controller";
  /** By the browser's clock. It stays while one loss turns into another. */
  readonly since: number;
  readonly message: string;
}

export interface Feed {
  /** The latest. With a loss, it is stale. */
  readonly status?: Status;
  readonly history: readonly HistoryEntry[];
  readonly loss?: Loss;
}

export type News =
  | { [Name in keyof Events]: { readonly type: Name; readonly data: Events[Name] } }[keyof Events]
  | { readonly type: "disconnected"; readonly data: { readonly message: string } };

export const NOTHING_YET: Feed = { history: [] };

export const LOSS_TITLES: Record<Loss["of"], string> = {
  server: "Lost the server",
  cluster: "Lost the cluster",
  quorum: "The cluster has no quorum",
  controller: "The cluster has no controller",
};

export function afterNews(feed: Feed, news: News, now: number): Feed {
  const lose = (of: Loss["of"], message: string): Loss => ({ of, message, since: feed.loss?.since ?? now });
  switch (news.type) {
    case "status": {
      const status = news.data;
      if (!status.quorum) return { ...feed, status, loss: lose("quorum", "A majority of its nodes must be up.") };
      if (status.controller === null)
        return { ...feed, status, loss: lose("controller", "Its nodes are electing one.") };
      return { ...feed, status, loss: undefined };
    }
    case "history":
      return { ...feed, history: mergeHistory(feed.history, news.data) };
    case "lost":
      return { ...feed, loss: lose("cluster", news.data.message) };
    case "disconnected":
      return { ...feed, loss: lose("server", news.data.message) };
    // A ping, or what a later release may send.
    default:
      return feed;
  }
}
