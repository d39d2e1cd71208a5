// What `doctor` and `report` ask a node about its own machine. A question travels in an errand that looks at no lock, so
// a release that knows no questions answers at once, and without a reply.
import type { Agent } from "../cib/configuration.ts";
import type { ActionMetadata } from "../cib/metadata.ts";

export interface Checkup {
  readonly type: "checkup";
  readonly agents: readonly Agent[];
  /** Absolute paths, such as those of alert agents. */
  readonly programs: readonly string[];
}

export interface LogRequest {
  readonly type: "logs";
  /** Files that were last written before this are left out. In milliseconds since 1970. */
  readonly since: number;
}

export type Question = Checkup | LogRequest;

/** The actions that an agent lists, or why they are not known. One that may call out is `not-asked`. */
export type AgentState = readonly ActionMetadata[] | "missing" | "silent" | "not-asked";

export interface CheckupReply {
  /** By the agent's full name. */
  readonly agents: Readonly<Record<string, AgentState>>;
  readonly missingPrograms: readonly string[];
  /** When the first of the node's certificates ends, in milliseconds since 1970. */
  readonly certifiedUntil?: number;
}

export interface LogReply {
  /** As `packLogs` makes it. */
  readonly packed: string;
}

export type Reply = CheckupReply | LogReply | { readonly trouble: string };
