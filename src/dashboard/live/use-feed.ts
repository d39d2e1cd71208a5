// Follows the event stream, and goes on trying for as long as the page is open.
import { useEffect, useState } from "preact/hooks";
import { splitEvents } from "../model/event-stream.ts";
import { afterNews, NOTHING_YET, type Feed, type News } from "../model/feed.ts";
import { MAX_ENTRIES } from "../model/timeline.ts";
import type { History } from "../../web/schemas.ts";
import { asApiError, type Api } from "./api.ts";
import { useQuery } from "./use-query.ts";

/** The server pings every 2 s. */
const SILENCE_MS = 8000;
const RETRY_MS = 2000;

export function useFeed(api: Api): Feed {
  const [feed, setFeed] = useState(NOTHING_YET);
  const hear = (news: News): void => setFeed((before) => afterNews(before, news, Date.now()));
  useEffect(() => {
    const leaving = new AbortController();
    void follow(api, hear, leaving.signal);
    return () => leaving.abort();
  }, [api]);

  // The stream has only what is new, so the past is fetched, and again after each gap.
  const isLive = feed.status !== undefined && feed.loss === undefined;
  const past = useQuery<History>(api, `history?limit=${MAX_ENTRIES}`, isLive && "live").answer;
  useEffect(() => past && hear({ type: "history", data: past.entries }), [past]);
  return feed;
}

async function follow(api: Api, hear: (news: News) => void, leaving: AbortSignal): Promise<void> {
  while (!leaving.aborted) {
    const message = await listen(api, hear, leaving).then(
      () => "The server has closed the connection.",
      (error: unknown) => asApiError(error).message,
    );
    hear({ type: "disconnected", data: { message } });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function listen(api: Api, hear: (news: News) => void, leaving: AbortSignal): Promise<void> {
  const hangUp = new AbortController();
  const awaitSilence = (): number => window.setTimeout(() => hangUp.abort(), SILENCE_MS);
  let silence = awaitSilence();
  try {
    const { body } = await api.open("events", AbortSignal.any([leaving, hangUp.signal]));
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    for (let chunk = await reader?.read(); chunk?.done === false; chunk = await reader?.read()) {
      clearTimeout(silence);
      silence = awaitSilence();
      const { events, rest } = splitEvents(unread + chunk.value);
      unread = rest;
      for (const { type, data } of events) hear({ type, data: JSON.parse(data) as unknown } as News);
    }
  } finally {
    clearTimeout(silence);
    hangUp.abort();
  }
}
