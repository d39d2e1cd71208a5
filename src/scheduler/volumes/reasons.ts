// Why a claim does not get a volume, and why a consumer does not get a node or does not start.
import type { Requirement } from "../../cib/inventory/selector-schema.ts";
import type { ScoreSource } from "../reasons.ts";

/** Claims go by their keys, and consumers by the ids of their resources. */
export type VolumeScore =
  | { readonly kind: "label-missing"; readonly requirement: Requirement; readonly node: string }
  | { readonly kind: "node-name"; readonly named: string }
  | { readonly kind: "claim-missing" | "claim-pending"; readonly claim: string }
  | { readonly kind: "no-volume"; readonly claim: string; readonly node: string }
  /** `nodes` can reach it. It is `stranded` if they are all down. */
  | {
      readonly kind: "volume-elsewhere";
      readonly volume: string;
      readonly nodes: readonly string[];
      readonly stranded: boolean;
    }
  /** One of its parts may not be touched. */
  | { readonly kind: "volume-held"; readonly part: string; readonly nodes: readonly string[] }
  | { readonly kind: "part-banned"; readonly part: string; readonly cause: ScoreSource }
  | { readonly kind: "claim-taken"; readonly claim: string; readonly user: string }
  | { readonly kind: "claim-shared"; readonly claim: string; readonly user: string; readonly host: string }
  | { readonly kind: "sharer"; readonly claim: string; readonly user: string }
  | { readonly kind: "pod-affinity"; readonly selector: readonly Requirement[]; readonly node: string }
  | PodRivalry
  /** In cores or in MiB. `total` is all that the node has. */
  | {
      readonly kind: "requests";
      readonly attribute: "cpu" | "memory";
      readonly needed: number;
      readonly free: number;
      readonly total: number;
      readonly node: string;
    }
  | { readonly kind: "seat" | "volume-ready" | "tightest-fit" | "preferred-node" | "preferred-pods" | "makes-room" }
  | { readonly kind: "serves"; readonly user: string };

export type PodRivalry =
  | { readonly kind: "pod-anti-affinity"; readonly rival: string; readonly topologyKey: string; readonly node: string }
  | { readonly kind: "host-port"; readonly rival: string; readonly port: string; readonly node: string };

/** `unused` is for the part of a volume. */
export interface VolumeVeto {
  readonly kind: "deleting" | "unused";
}

/** Why a consumer that has a node does not start there. One that runs goes on. */
export type Gate =
  | { readonly kind: "lacks"; readonly things: readonly string[] }
  | { readonly kind: "claim-deleting" | "binding"; readonly claim: string }
  /** `other` is the chore that makes it. */
  | { readonly kind: "provisioning"; readonly volume: string; readonly other: string }
  | { readonly kind: "awaits-turn"; readonly other: string };

/** The first thing that keeps a volume from a claim. */
export type Mismatch =
  | { readonly kind: "class" | "volume-mode" | "capacity"; readonly has: string; readonly wanted: string }
  | { readonly kind: "access-mode"; readonly wanted: string }
  | { readonly kind: "selector"; readonly requirement: Requirement }
  | { readonly kind: "deleting" }
  | { readonly kind: "bound" | "reserved" | "released"; readonly claim: string };

/** Why no volume is made for a claim. */
export type Unprovisioned = "no-class" | "unknown-class" | "no-provisioner" | "selector" | "block" | "access-mode";
