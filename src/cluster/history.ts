import type { AgentResult } from "../cib/status.ts";

/** Something that happened, for `systole history` and the log. It holds no parameter values. */
export type Happening =
  | ({
      readonly type: "operation";
      readonly resource: string;
      readonly action: string;
      readonly ok: boolean;
      readonly tookMs: number;
      readonly why: string;
    } & AgentResult)
  | {
      readonly type: "fence";
      readonly target: string;
      readonly device: string;
      readonly ok: boolean;
      readonly why: string;
      readonly error?: string;
    }
  | {
      readonly type: "member";
      readonly member: string;
      readonly state: "up" | "condemned" | "away" | "down";
      readonly why: string;
    }
  | { readonly type: "controller"; readonly term: number }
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
