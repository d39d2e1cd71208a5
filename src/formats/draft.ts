import type { Configuration } from "../cib/configuration.ts";
import type { Problem, Subject } from "../cib/problem.ts";
import { emptyConfiguration } from "../cib/resources.ts";
import type { Position } from "./source.ts";

/** What a source says, in whichever format, before it meets the cluster's configuration. */
export interface Draft {
  /** The ids that it gives to pairs and expressions. */
  readonly xmlIds?: () => Configuration["xmlIds"];
  /** Found while reading. An error here means that part of the source could not be understood. */
  readonly problems: readonly Problem[];
  /** Whether the source means to define this id, in a part that could not be understood. */
  mayDefine(id: string): boolean;
  /** The source's objects. A group's members that the source only names are taken from `existing`. */
  resolve(existing: Configuration): Resolved;
  /** Where in the source a problem's subject is written, if it is. */
  locate(subject: Subject): Position | undefined;
}

export interface Resolved {
  readonly configuration: Configuration;
  readonly problems: readonly Problem[];
}

/** A source of which nothing could be understood. */
export function unreadable(problem: Problem): Draft {
  return {
    problems: [problem],
    mayDefine: () => true,
    resolve: () => ({ configuration: emptyConfiguration(), problems: [] }),
    locate: () => undefined,
  };
}
