import * as z from "zod";
import { Ending, flag, Texts, Time } from "./parts.ts";

export const NodeStatus = z
  .object({
    name: z.string(),
    state: z.enum(["online", "standby", "maintenance", "pending", "lost", "offline"]),
    witness: flag("It votes and runs nothing."),
    cordoned: flag("Nothing new is placed on it."),
    address: z.string().optional(),
    keepsStore: flag("It runs a copy of the store."),
    storePort: z.number().optional(),
    watchdog: flag("It resets itself when it loses quorum."),
    release: z.string().optional().describe("The version of systole that it last reported."),
    departing: flag("It is leaving the cluster for good."),
    away: flag("It is offline, but shut down with resources still running."),
    timesUp: z.number().describe("How often it has been admitted."),
    timesDown: z.number().describe("How often it has been counted down."),
    holds: Texts.describe("The primitives that run there, or may, or are about to."),
    transient: z.record(z.string(), z.string()).optional().describe("Its attributes until reboot."),
    locks: Texts.optional().describe("The resources that `shutdown-lock` keeps for it."),
    unfenceError: z.string().optional(),
    condemned: z.boolean().describe("It is to be fenced."),
    fenceError: z.string().optional().describe("Why the latest attempt to fence it failed."),
  })
  .meta({ id: "Node" });
export type NodeStatus = z.infer<typeof NodeStatus>;

const Instance = z.object({
  node: z.string(),
  role: z.enum(["Started", "Unpromoted", "Promoted"]),
  number: z.number().optional().describe("In a globally unique clone."),
  failed: flag("It has failed and has not been stopped since."),
  lost: flag("Its node is silent and not yet fenced."),
});

const Failure = z.object({
  node: z.string(),
  number: z.number().optional(),
  action: z.string(),
  intervalMs: z.number(),
  ending: Ending,
  rc: z.number().describe("An OCF exit code."),
  exitReason: z.string().optional(),
  count: z.number().describe("1000000 is INFINITY."),
  at: Time,
});

export const ResourceStatus = z
  .object({
    id: z.string(),
    agent: z.string(),
    group: z.string().optional(),
    clone: z.string().optional(),
    promotable: flag("Its clone is promotable."),
    pod: z.string().optional().describe("The pod that it stands for."),
    volumes: Texts.optional(),
    unique: flag("Its clone is globally unique."),
    wanted: z.number().optional().describe("How many instances its clone asks for."),
    managed: z.boolean(),
    disabled: flag("Its target-role is Stopped."),
    removed: flag("It is no longer configured, but a node still knows it."),
    instances: z.array(Instance).readonly().describe("Wherever it runs or may run."),
    failures: z.array(Failure).readonly(),
    reason: z.string().optional().describe("Why it is not running, lacks instances, is not promoted, or is stuck."),
    waitingFor: Texts.describe("What is planned or in flight for it."),
    blocked: z.string().optional().describe("Why that cannot happen without the operator."),
  })
  .meta({ id: "Resource", description: "A primitive, however many instances it has." });
export type ResourceStatus = z.infer<typeof ResourceStatus>;

export const Departure = z.object({
  resource: z.string(),
  step: z.enum([
    "queued",
    "handing-over",
    "migrating",
    "stopping",
    "releasing",
    "starting",
    "moved",
    "stopped",
    "staying",
  ]),
  to: z.string().optional(),
  by: z.enum(["handing-over", "migrating"]).optional().describe("How it will leave, if not by a plain stop."),
  volumes: Texts,
  why: z.string().optional().describe("What it waits for, or a clause on its state."),
});
export type Departure = z.infer<typeof Departure>;

export const DrainEnding = z.enum(["done", "failed", "timed-out", "cancelled"]);

export const DrainStatus = z
  .object({
    id: z.string(),
    node: z.string(),
    who: z.string(),
    at: z.number().describe("When it began, in milliseconds since 1970."),
    options: z.object({
      timeoutMs: z.number(),
      graceMs: z.number().optional(),
      detachTimeoutMs: z.number(),
      reattachTimeoutMs: z.number(),
      retries: z.number(),
      volumesAtOnce: z.number(),
      force: z.boolean(),
      ignoreEverywhere: z.boolean(),
      leaveUnmanaged: z.boolean(),
      leavePinned: z.boolean(),
    }),
    outcome: z.object({ type: DrainEnding, reasons: Texts }).optional().describe("Absent while it is under way."),
    departures: z.array(Departure).readonly().describe("In the order in which they leave."),
  })
  .meta({ id: "Drain" });
export type DrainStatus = z.infer<typeof DrainStatus>;

const Window = z.object({
  id: z.string(),
  action: z.enum(["drain", "maintenance"]),
  node: z.string().optional(),
  resource: z.string().optional(),
  cron: z.string(),
  timeZone: z.string(),
  durationMs: z.number(),
  openUntil: Time.optional().describe("Present while it is open."),
  lastOpening: Time.optional(),
  nextOpenings: z.array(Time).readonly(),
  trouble: z.string().optional(),
});

const Note = z.object({
  section: z.enum(["classes", "volumes", "claims", "sets", "pods", "budgets"]),
  key: z.string(),
  reason: z.string(),
  outlook: z.enum(["passing", "blocked", "failed"]),
});

const Ticket = z.object({ name: z.string(), granted: z.boolean(), standby: z.boolean(), wasGranted: z.boolean() });

const Store = z.object({
  primary: z.string().optional().describe("The node that holds the primary."),
  address: z.string(),
  followers: z.number().describe("How many other copies keep up with the primary."),
  copies: z.number().optional().describe("How many copies there should be."),
});

export const Status = z
  .object({
    quorum: z.boolean(),
    controller: z.string().nullable().describe("Null while there is none; the rest is then as last known."),
    settled: z.boolean().describe("Nothing is left to do."),
    version: z.number().describe("Of the configuration that this reflects."),
    warnings: Texts,
    waitingFor: Texts.describe("What the cluster is doing or waiting for."),
    blocked: z.string().optional().describe("Why the cluster cannot settle without the operator."),
    nodes: z.array(NodeStatus).readonly(),
    applicants: Texts.describe("The nodes that have begun to join."),
    resources: z.array(ResourceStatus).readonly(),
    tags: z
      .array(z.object({ id: z.string(), members: z.array(z.string()) }))
      .readonly()
      .optional(),
    tickets: z.array(Ticket).readonly().optional(),
    notes: z.array(Note).readonly().optional().describe("Why volumes, claims and pods are not as they should be."),
    drains: z.array(DrainStatus).readonly().optional().describe("The latest of each node."),
    windows: z.array(Window).readonly().optional(),
    store: Store.optional().describe("Absent if the store is a single server."),
  })
  .meta({ id: "Status" });
export type Status = z.infer<typeof Status>;
