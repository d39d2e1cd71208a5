// All that goes into a node, and all that comes out. The daemon and the simulator each stand on the other side.
import type { Agent } from "../cib/configuration.ts";
import type { Reloading } from "../cib/metadata.ts";
import type { AgentResult } from "../cib/status.ts";
import type { AttributeReply } from "../cluster/attributes.ts";
import type { BoardEffect } from "../cluster/board.ts";
import type { Notice, Sighting, Slot } from "../cluster/messages.ts";
import type { Pulse } from "../cluster/pacer.ts";
import type { Request } from "../cluster/requests.ts";
import type { Revision } from "../cluster/revision.ts";
import type { VoterEffect } from "../cluster/voter.ts";
import type { ControllerEffect } from "../controller/controller.ts";
import type { Shot } from "../controller/fencer.ts";
import type { ExecutorEffect } from "../executor/executor.ts";
import type { KeptAttributes } from "./attribute-table.ts";
import type { AttributeRequest } from "./courier.ts";
import type { WatchdogEffect } from "./watchdog.ts";

export type NodeEvent =
  /** The latest `save` is synced to disk. */
  | { readonly type: "saved" }
  /** A heartbeat went out, and this came back. */
  | { readonly type: "sighted"; readonly sighting: Sighting }
  /** Pushes from the store. They may be lost. */
  | { readonly type: "posted"; readonly slot: Slot; readonly revision: Revision }
  | { readonly type: "requested" }
  /** The results of `fetch` and `collect`. They may never come. */
  | { readonly type: "fetched"; readonly notices: readonly Notice[] }
  | { readonly type: "collected"; readonly requests: readonly Request[] }
  /** The results of `run`, `outwait`, `note-warning`, `fence` and `outwait-fence`. They always come. */
  | { readonly type: "exited"; readonly resource: string; readonly result: AgentResult }
  | { readonly type: "outwaited"; readonly resource: string }
  | { readonly type: "warning-noted"; readonly resource: string; readonly isSynced: boolean }
  | { readonly type: "fenced"; readonly shot: Shot; readonly result: AgentResult }
  | { readonly type: "fence-outwaited"; readonly target: string }
  /** Something on this machine reads or writes a transient attribute. One `reply` follows. */
  | ({ readonly type: "attribute" } & AttributeRequest)
  /** The result of `describe`. Until it comes, a change of parameters means a restart. */
  | { readonly type: "described"; readonly agent: Agent; readonly reloading: Reloading | undefined }
  /** The watchdog has been opened, or could not be opened or fed. */
  | { readonly type: "watchdog"; readonly error?: string }
  /** The store holds something in a newer format, so this node can no longer know what the cluster has decided. */
  | { readonly type: "outdated" }
  /** The operator wants this node to shut down. */
  | { readonly type: "leave" };

export type NodeEffect =
  | VoterEffect
  | BoardEffect
  | ControllerEffect
  | ExecutorEffect
  | WatchdogEffect
  /** Note these for the next daemon, before any later effect. A reboot must erase the note. */
  | { readonly type: "keep"; readonly attributes: KeptAttributes }
  | { readonly type: "reply"; readonly id: number; readonly reply: AttributeReply }
  /** Wait for the fence agents that an earlier daemon left running against a node, and end each when its time is up. */
  | { readonly type: "outwait-fence"; readonly target: string }
  /** Hand this to the heartbeat thread. */
  | { readonly type: "pulse"; readonly pulse: Pulse }
  /** Take the clients' requests out of the store. */
  | { readonly type: "collect" }
  /** The shutdown is over. A node that is `dismissed` no longer belongs to the cluster. */
  | { readonly type: "exit"; readonly dismissed: boolean };
