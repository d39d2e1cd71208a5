// What alerts tell of, whatever carries them.
import type { AgentResult } from "../../cib/status.ts";

export type AlertEvent = { readonly node: string } & (
  | { readonly topic: "nodes"; readonly state: "member" | "lost"; readonly nodeId: string }
  | {
      readonly topic: "fencing";
      readonly action: string;
      /** The node that ran the device's agent. */
      readonly by: string;
      readonly means: string;
      /** Absent if it succeeded. */
      readonly error?: string;
    }
  | {
      readonly topic: "resources";
      readonly resource: string;
      readonly action: string;
      readonly intervalMs: number;
      readonly expectedRc: number;
      readonly tookMs: number;
      readonly result: AgentResult;
    }
  /** Without a value, it was deleted. */
  | { readonly topic: "attributes"; readonly name: string; readonly value?: string; readonly nodeId: string }
);

/** One event on its way to the addressees. */
export interface Dispatch {
  readonly event: AlertEvent;
  /** When it happened, in milliseconds since 1970. */
  readonly at: number;
  /** Counts the events that this daemon has sent. */
  readonly sequence: number;
}
