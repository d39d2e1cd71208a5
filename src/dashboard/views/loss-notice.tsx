import type { VNode } from "preact";
import { useNow } from "../live/use-now.ts";
import { LOSS_TITLES, type Loss } from "../model/feed.ts";
import { describeAge, timeOf } from "../model/words.ts";
import { Notice } from "./parts.tsx";

export function LossNotice({ loss, hasPicture }: { loss: Loss; hasPicture: boolean }): VNode {
  const now = useNow(1000);
  return (
    <div class="loss">
      <Notice tone="bad">
        <strong>{LOSS_TITLES[loss.of]}.</strong> Not live since {timeOf(loss.since)}
        {/* A screen reader would read the whole alert again each second. */}
        <span aria-hidden="true"> ({describeAge(now - loss.since)} ago)</span>.
        <p>
          {loss.message} {hasPicture && "What you see is stale, and actions are off."} This page recovers by itself.
        </p>
      </Notice>
    </div>
  );
}
