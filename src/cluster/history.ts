import type { AgentResult } from "../cib/status.ts";
import { formatDuration } from "../cib/values.ts";
import type { DrainOutcome } from "./drains.ts";

/** Something that happened, for `systole history` and the log. It holds no parameter values. */
export type Happening = Occurrence & {
  /** The id of the change that it is part of. */
  readonly change?: string;
};

type Occurrence =
  | ({
      readonly type: "operation";
      readonly resource: string;
      readonly action: string;
      readonly ok: boolean;
      readonly tookMs: number;
      readonly why: string;
      /** If it failed, the id of the change that recovers from that. */
      readonly failure?: string;
    } & AgentResult)
  | {
      readonly type: "fence";
      readonly target: string;
      readonly device: string;
      readonly action: "off" | "reboot" | "on";
      /** The index of the fencing level, if the target has levels. */
      readonly level?: number;
      readonly ok: boolean;
      readonly why: string;
      readonly error?: string;
    }
  | {
      readonly type: "member";
      readonly member: string;
      readonly state: "up" | "condemned" | "away" | "down" | "joined" | "removed";
      readonly why: string;
      /** For how long it had not been heard, if it was lost. */
      readonly silentMs?: number;
    }
  | { readonly type: "ticket"; readonly ticket: string; readonly state: "granted" | "revoked" | "standby" | "active" }
  /** A window is `hindered` when it is open and cannot do what it is for. `target` is its node or resource. */
  | {
      readonly type: "window";
      readonly window: string;
      readonly target: string;
      readonly state: "opened" | "hindered" | "closed";
      readonly why: string;
    }
  /** `why` names the resources of an eviction. */
  | {
      readonly type: "drain";
      readonly member: string;
      readonly state: "begun" | "evicting" | "forcing" | DrainOutcome["type"];
      readonly why: string;
    }
  /** `volume break`. `locks` are in words. */
  | {
      readonly type: "lock";
      readonly volume: string;
      readonly resource: string;
      readonly who: string;
      readonly locks: readonly string[];
      readonly ok: boolean;
      readonly error?: string;
    }
  | { readonly type: "controller"; readonly term: number }
  /** The node's wall clock jumped. */
  | { readonly type: "clock"; readonly byMs: number }
  | {
      readonly type: "configuration";
      readonly version: number;
      readonly who: string;
      readonly changes: readonly string[];
    };

export type HistoryEntry = Happening & {
  /** ISO 8601, by the clock of `node`. */
  readonly at: string;
  /** The node that saw it. */
  readonly node: string;
};

/** Ends the reason of a member that is down without a verdict, though it did not shut down. */
export const UNFENCED_LOSS = "fencing is off";

/** With fencing off, a silent node is down without a verdict. With fencing on, the verdict is the loss. */
export function isLoss({ state, why }: Extract<Happening, { type: "member" }>): boolean {
  return state === "condemned" || why.endsWith(UNFENCED_LOSS);
}

/** Such as "feed-a at level 2". */
export function meansOf({ device, level }: Extract<Happening, { type: "fence" }>): string {
  return level === undefined ? device : `${device} at level ${level}`;
}

/** Such as "back by 1h". */
export function describeJump(byMs: number): string {
  return `${byMs > 0 ? "forward" : "back"} by ${formatDuration(Math.round(Math.abs(byMs) / 1000) * 1000)}`;
}
