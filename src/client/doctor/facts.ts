// What the checks look at, and what they give back.
import { abridge } from "../../cib/abridge.ts";
import type { Configuration } from "../../cib/configuration.ts";
import type { CheckupReply } from "../../cluster/checkups.ts";
import type { Suspect } from "../../cluster/locks/audit.ts";
import type { Overview } from "../../cluster/overview.ts";
import type { Loss } from "../simulation/forecast.ts";
import type { Scene } from "../simulation/scene.ts";
import type { StoreStatus } from "../store-status.ts";

const NAMES_LISTED = 5;

/** What only a running cluster can tell. */
export interface LiveFacts {
  readonly overview: Overview;
  readonly store: StoreStatus | "single";
  readonly suspects: readonly Suspect[];
  /** Of the nodes that answered. */
  readonly checkups: ReadonlyMap<string, CheckupReply>;
  readonly losses: readonly Loss[];
}

export interface Facts extends Partial<LiveFacts> {
  /** As it is in effect, with the inventory lowered. */
  readonly configuration: Configuration;
  /** It has the configuration as it is stored, and the best status that could be had. */
  readonly scene: Scene;
  readonly members: readonly { readonly name: string; readonly witness?: true }[];
  /** It is a cluster on one machine. */
  readonly isLocal: boolean;
}

export type FactsWith<Key extends keyof LiveFacts> = Facts & Pick<LiveFacts, Key>;

export interface Concern {
  /** An error hurts at the next failure, a warning may, and a note is only worth knowing. */
  readonly severity: "error" | "warning" | "note";
  /** Every node, resource or constraint that it is about. */
  readonly subjects: readonly string[];
  /** What is so, and what will come of it. */
  readonly message: string;
  /** What the commands cannot say: where to run them, what to fill in, or what to do instead. */
  readonly advice?: string;
  /** Together they mend it. A word in capitals is for the operator to fill in. */
  readonly commands: readonly string[];
}

/** Something that a check could not look at. */
export interface Gap {
  readonly what: string;
  readonly why: string;
}

export type Verdicts = Iterable<Concern | Gap>;

/** The members that run resources, and so may come to be the controller. */
export function workersOf({ members }: Facts): string[] {
  return members.filter(({ witness }) => !witness).map(({ name }) => name);
}

export function nameSome(names: readonly string[]): string {
  return abridge(names, NAMES_LISTED, NAMES_LISTED - 1);
}
