// What a client asks of the controller. A client repeats a request, unchanged, until it is answered.
import type { Configuration } from "../cib/configuration.ts";
import type { Cut } from "../cib/fencing.ts";
import type { ClusterStatus } from "../cib/status.ts";
import type { DrainOptions, DrainPlan } from "./drains.ts";
import type { Site } from "./ledger.ts";
import type { Revision } from "./revision.ts";

export type Wish =
  | Trial
  /** Replaces the configuration, if its version is still `base`. */
  | { readonly type: "edit"; readonly base: number; readonly configuration: Configuration; readonly bumps?: true }
  /** Changes nothing. Its answer marks the point from which an overview is known to be fresh. */
  | { readonly type: "sync" }
  /** Without `resources` or `node`, all of them. Answered once every node concerned has it in its lanes. */
  | { readonly type: "cleanup" | "refresh"; readonly resources?: readonly string[]; readonly node?: string }
  /** Has the node count these as failed, if they run there. Answered as a cleanup is. */
  | { readonly type: "fail"; readonly resources: readonly string[]; readonly node: string }
  /** Asks for a seat. `ticket` is drawn by whoever asks, and marks that seat in the ledger. */
  | {
      readonly type: "enrol";
      readonly ticket: string;
      readonly name: string;
      readonly witness?: true;
      readonly site?: Site;
    }
  /** Cordons the node and begins to drain it, unless that is under way. Refused if the drain's plan has obstacles. */
  | { readonly type: "drain"; readonly node: string; readonly options: DrainOptions }
  /** The node stays cordoned. What is still stopping there may start there again. */
  | { readonly type: "cancel-drain"; readonly node: string }
  /** Changes nothing. */
  | { readonly type: "plan-drain"; readonly node: string; readonly options: DrainOptions }
  /** Gives a cluster of one its address. */
  | { readonly type: "locate"; readonly site: Site }
  /** Asks for all that the controller plans on. It is refused as `trial` would be, which is not carried out. */
  | { readonly type: "observe"; readonly trial?: Trial }
  /** Without `resource`, all of them. */
  | { readonly type: "explain"; readonly resource?: string };

/** The wishes of which only the controller can tell whether it would grant them. A dry run asks it. */
export type Trial =
  /** Answered once the verdict is committed. `cut` stands in for stonith-action. */
  | { readonly type: "fence"; readonly node: string; readonly cut?: Cut }
  /** `timesUp` is as the operator saw it. Should the request land late, it must not count for a later life of the node. */
  | { readonly type: "clearstate"; readonly node: string; readonly timesUp: number }
  /** Answered once the node is marked as departing. It is removed when it is down. */
  | { readonly type: "dismiss"; readonly node: string }
  | { readonly type: "ticket"; readonly ticket: string; readonly change: "grant" | "revoke" | "standby" | "activate" };

export interface Request {
  readonly id: string;
  /** Who asks, such as `alice@node1`. */
  readonly who: string;
  readonly wish: Wish;
}

export type Outcome =
  /** Any overview at `seenFrom` or later reflects the request. `version` is the configuration's, as the request left it. */
  | { readonly type: "done"; readonly version: number; readonly seenFrom: Revision }
  | { readonly type: "explained"; readonly explanations: readonly Explanation[] }
  | ({ readonly type: "planned" } & DrainPlan)
  | ({ readonly type: "observed" } & Observation)
  /** Another edit came first, so this one never will: read the configuration again and redo it under a new id. */
  | { readonly type: "conflict" }
  | {
      readonly type: "refused";
      readonly kind: "invalid" | "no-such-object" | "exists" | "failed";
      readonly reason: string;
    };

export interface Observation {
  readonly configuration: Configuration;
  readonly status: ClusterStatus;
  /** Every member, witnesses too. */
  readonly voters: readonly { readonly name: string; readonly heard: boolean }[];
  /** The controller's clock. */
  readonly wall: number;
}

export interface Answer {
  readonly id: string;
  readonly outcome: Outcome;
}

export interface Explanation {
  readonly resource: string;
  /** One sentence, such as "db runs on node2". */
  readonly summary: string;
  /** The causes, a line each. */
  readonly details: readonly string[];
  /** Commands that would change it. */
  readonly remedies: readonly string[];
}
