// What a program asks the daemon on its own machine. None of it needs a controller, quorum or a lane.
import type { Configuration } from "../cib/configuration.ts";
import type { AttributeCall } from "./attributes.ts";
import type { Observation } from "./requests.ts";

export type Inquiry =
  /** Answered with an `AttributeReply`. Without `node`, the daemon's own. */
  | { readonly type: "attribute"; readonly node?: string; readonly call: AttributeCall }
  /** Answered with `Surroundings`. */
  | { readonly type: "surroundings" }
  /** Answered with an `OwnView`. */
  | { readonly type: "own-view" };

export interface OwnView {
  readonly type: "own-view";
  /** Only from a node that is without quorum, or shuts down without a controller. */
  readonly alone?: { readonly observation: Observation; readonly version: number };
}

/** The parts of a configuration that are plain names and values. */
export type Sections = Pick<Configuration, "properties" | "resourceDefaults" | "operationDefaults" | "nodes">;

export interface Surroundings {
  readonly type: "surroundings";
  /** The daemon's node. */
  readonly name: string;
  readonly members: readonly string[];
  /** With every edit that was acknowledged before; or as the daemon last saw them, while the store is away. */
  readonly sections: Sections;
}
