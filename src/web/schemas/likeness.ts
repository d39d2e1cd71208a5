// Holds the schemas to the types that they describe: a field that only one side has stops the compiler here.
import type { LockList } from "../../client/locks.ts";
import type { StoreStatus } from "../../client/store-status.ts";
import type { HistoryEntry } from "../../cluster/history.ts";
import type { Overview } from "../../cluster/overview.ts";
import type { Explanation } from "../../cluster/requests.ts";
import type * as schemas from "../schemas.ts";

/** Every path to a value, with the value's type. Mere assignability would overlook an optional field. */
type Leaves<T, Path extends string = ""> = T extends readonly (infer Item)[]
  ? Leaves<Item, `${Path}[]`>
  : T extends object
    ? { [Key in keyof T & string]-?: Leaves<T[Key], `${Path}.${Key}`> }[keyof T & string]
    : [Path, T];

type Drift<Schema, Real> = Exclude<Leaves<Schema>, Leaves<Real>> | Exclude<Leaves<Real>, Leaves<Schema>>;

type None<T extends never> = T;

export type Likeness = [
  None<Drift<schemas.Status, Overview & { store?: StoreStatus }>>,
  None<Drift<schemas.HistoryEntry, HistoryEntry>>,
  None<Drift<schemas.Explanation, Explanation>>,
  None<Drift<schemas.Locks, LockList>>,
];
