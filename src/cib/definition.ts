import type { Agent } from "./configuration.ts";

/** One action of an agent, with defaults applied. */
export interface OperationDefinition {
  readonly action: string;
  /** 0 for all but recurring monitors. */
  readonly intervalMs: number;
  readonly timeoutMs: number;
  readonly startDelayMs: number;
  /** Added to the resource's parameters, such as OCF_CHECK_LEVEL. */
  readonly parameters: Readonly<Record<string, string>>;
}

export interface MonitorDefinition extends OperationDefinition {
  /** An unpromoted instance is `Started`. */
  readonly role: "Stopped" | "Started" | "Promoted";
  /** It runs a whole number of intervals from this wall-clock time. */
  readonly origin?: number;
}

type RoleChange = "start" | "stop" | "promote" | "demote" | "migrate_to" | "migrate_from";

/** All that a node needs to run a primitive, with inheritance and defaults applied. Plain data. */
export interface Definition {
  /** The lane's name: the primitive's id, with `:N` in a unique clone. */
  readonly id: string;
  readonly agent: Agent;
  readonly parameters: Readonly<Record<string, string>>;
  readonly meta: Readonly<Record<string, string>>;
  /** False under `is-managed=false` or any kind of maintenance. */
  readonly managed: boolean;
  readonly operations: Readonly<
    Record<RoleChange | "probe" | "notify" | "reload" | "reload-agent", OperationDefinition>
  >;
  /** The enabled recurring monitors, each for one role. Empty in maintenance. */
  readonly monitors: readonly MonitorDefinition[];
  /** The operations with `on-fail=demote`. */
  readonly endedByDemote: readonly Pick<OperationDefinition, "action" | "intervalMs">[];
}

/** One run of a resource agent. */
export interface AgentCall {
  readonly resource: Pick<Definition, "id" | "agent" | "parameters" | "meta">;
  readonly operation: OperationDefinition;
  readonly grant?: Grant;
  /** The id of the change that it is part of. */
  readonly change?: string;
}

/** Comes with a start or a `migrate_from`, so that storage agents can tell a rightful takeover from a stale one. */
export interface Grant {
  /** `TERM.NUMBER`; it grows with every start that the cluster orders. */
  readonly generation: string;
  /** The nodes that are down, or have cleanly stopped this resource. */
  readonly releasedBy: readonly string[];
}

/** One run of a fence agent against a node. */
export interface FenceCall {
  readonly device: Pick<Definition, "id" | "agent" | "parameters">;
  readonly target: string;
  /** The device's own name for the target, from `pcmk_host_map`; else the target's name. */
  readonly plug: string;
  readonly action: "off" | "reboot" | "on";
  readonly timeoutMs: number;
  /** The index of the fencing level that it belongs to. */
  readonly level?: number;
  /** How to ask the device first whether it reaches the target. `as-offered` goes by the agent's meta-data. */
  readonly hostCheck?: {
    readonly method: "dynamic-list" | "status" | "as-offered";
    readonly listTimeoutMs: number;
    readonly statusTimeoutMs: number;
  };
}
