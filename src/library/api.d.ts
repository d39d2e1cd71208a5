// All that `import … from "systole"` gives. It is shipped as it stands, and the compiler holds the code to it.
// Whatever is released here keeps working. Results may gain fields, and their unions of words may gain members.
import type { Configuration } from "../cib/configuration.ts";

export type { Configuration };

/** Finds the cluster of a directory. Whether it answers shows at the first call. */
export function connect(options?: ConnectOptions): Promise<Cluster>;

/** Plans on a CIB with its status, as `cibadmin --query` prints it. It needs no cluster. */
export function simulate(cib: Input, suppositions?: Suppositions): Promise<Forecast>;

export interface ConnectOptions {
  /** The directory of a node or a local cluster. Default: as for the command, so `SYSTOLE_DIR` counts. */
  readonly dir?: string | undefined;
  /** The limit for each call. Default: five minutes. */
  readonly timeoutMs?: number | undefined;
}

/** A connection. It outlasts failovers of the store and the controller, and calls may overlap. */
export interface Cluster {
  /** Stores all of the change or none of it, and returns once it is stored. */
  edit(change: Input | Change, options?: EditOptions): Promise<Edit>;
  /** The latest status. It needs no quorum, and may not reflect an edit yet: `wait` does. */
  status(): Promise<Status>;
  /** With its secrets. */
  configuration(): Promise<Configuration>;
  /** Why a resource runs where it does, or what keeps it from running. Without an id, every resource. */
  explain(id?: string): Promise<readonly Explanation[]>;
  /** Oldest first. With an id, only what concerns that resource, constraint or node. */
  history(id?: string): Promise<readonly HistoryEntry[]>;
  /** Until the goal holds, or else until nothing is left to do. It fails as soon as that cannot happen. */
  wait(goal?: Goal): Promise<Status>;
  /** What the cluster would do now. It changes nothing. */
  simulate(suppositions?: Suppositions): Promise<Forecast>;
  /** Fails the waits that are underway, and ends the connection once the other calls have finished. */
  close(): void;
}

/** The text itself, or the file that holds it. Its format is told by its content. */
export type Input = string | { readonly file: string };

/** Gets a copy, and returns the whole configuration as it should be. It runs again if another edit comes first. */
export type Change = (configuration: Configuration) => Configuration;

export interface EditOptions {
  /** The input becomes the whole configuration. Otherwise it replaces only the objects that it names. */
  readonly replace?: boolean | undefined;
  /** Stores parameters that their agent's meta-data speaks against, with a warning. */
  readonly force?: boolean | undefined;
}

export interface Edit {
  readonly version: number;
  /** The id under which the history shows what comes of it. Absent if nothing changed. */
  readonly change?: string | undefined;
  /** In words. Empty if nothing changed. */
  readonly changes: readonly string[];
  readonly warnings: readonly Problem[];
}

export interface Goal {
  /** A primitive, a group, a clone or a tag. */
  readonly resource: string;
  readonly state: "started" | "stopped" | "promoted";
}

export interface Status {
  readonly quorum: boolean;
  /** Null while there is none. The rest is then as last known. */
  readonly controller: string | null;
  readonly settled: boolean;
  /** The version of the configuration that this reflects. */
  readonly version: number;
  readonly warnings: readonly string[];
  /** What is left to do, in words. */
  readonly waitingFor: readonly string[];
  readonly nodes: readonly {
    readonly name: string;
    readonly state: "online" | "standby" | "maintenance" | "pending" | "lost" | "offline";
    readonly cordoned?: true;
  }[];
  /** One for each primitive, however many instances it has. */
  readonly resources: readonly ResourceStatus[];
}

export interface ResourceStatus {
  readonly id: string;
  readonly agent: string;
  readonly group?: string;
  readonly clone?: string;
  readonly managed: boolean;
  /** Wherever it runs or may run. */
  readonly instances: readonly {
    readonly node: string;
    readonly role: "Started" | "Unpromoted" | "Promoted";
    /** It has failed, and has not been stopped since. */
    readonly failed?: true;
    /** Its node is silent, and not yet fenced. */
    readonly lost?: true;
  }[];
  readonly failures: readonly {
    readonly node: string;
    readonly action: string;
    readonly rc: number;
    readonly exitReason?: string;
    readonly count: number;
    /** ISO 8601. */
    readonly at: string;
  }[];
  /** Why it is not running, lacks instances, is not promoted, or is stuck. */
  readonly reason?: string;
}

export interface Explanation {
  readonly resource: string;
  /** One sentence, such as "db runs on node2". */
  readonly summary: string;
  readonly details: readonly string[];
  /** Commands that would change it. */
  readonly remedies: readonly string[];
}

export interface HistoryEntry {
  /** Such as `operation`, `fence`, `member` or `configuration`. */
  readonly type: string;
  /** ISO 8601, by the clock of `node`. */
  readonly at: string;
  /** The node that saw it. */
  readonly node: string;
  /** The id of the change that it is part of. */
  readonly change?: string;
  readonly resource?: string;
  readonly action?: string;
  /** The node that a fence was for, or the node or resource of a window. */
  readonly target?: string;
  readonly ok?: boolean;
  readonly why?: string;
  readonly who?: string;
  readonly changes?: readonly string[];
}

/** The flags of `systole simulate`. */
export interface Suppositions {
  readonly now?: Date | undefined;
  /** As if given to `edit`. */
  readonly load?: Input | undefined;
  readonly nodeUp?: readonly string[] | undefined;
  readonly nodeStandby?: readonly string[] | undefined;
  readonly nodeFail?: readonly string[] | undefined;
  /** Each is `RESOURCE:OPERATION[@NODE][=RC]`. */
  readonly opFail?: readonly string[] | undefined;
}

export interface Forecast {
  readonly actions: readonly Step[];
  /** The plans that follow once `actions` are done, in turn. */
  readonly later: readonly (readonly Step[])[];
  /** False if there was still something to do after the last of them. */
  readonly settles: boolean;
  readonly quorum: boolean;
  /** Where each primitive ends up. */
  readonly resources: readonly {
    readonly id: string;
    readonly instances: readonly { readonly node: string; readonly role: string }[];
    readonly reason?: string;
  }[];
  /** What is doubtful in the CIB, or in what was loaded. */
  readonly warnings: readonly Problem[];
}

export interface Step {
  readonly id: number;
  /** Such as `start`, `stop`, `promote` or `fence`. A step with no resource and no node only orders others. */
  readonly action: string;
  readonly resource?: string;
  readonly node?: string;
  /** The steps that must end first. */
  readonly after: readonly number[];
  readonly reason?: string;
}

export interface Problem {
  readonly severity: "error" | "warning";
  readonly cause: string;
  readonly remedy?: string;
  readonly at?: { readonly file: string; readonly line: number; readonly column: number };
}

export type ErrorKind =
  "failed" | "usage" | "unreadable" | "invalid" | "unreachable" | "no-such-object" | "exists" | "timeout";

/** How every call fails, unless your own `Change` throws. */
export class SystoleError extends Error {
  constructor(kind: ErrorKind, message: string, problems?: readonly Problem[]);
  readonly kind: ErrorKind;
  /** What the command would exit with. */
  readonly exitCode: number;
  /** The single findings behind the message, which does not repeat them. */
  readonly problems: readonly Problem[];
}
