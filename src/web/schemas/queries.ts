import * as z from "zod";
import { flag, Texts, Time } from "./parts.ts";

export const Role = z.enum(["admin", "read-only"]);
export type Role = z.infer<typeof Role>;

export const Session = z.object({
  role: Role.describe("Of the token that asked."),
  cluster: z.string().describe("The cluster's unique id."),
  release: z.string().describe("The version of systole that serves the API."),
});
export type Session = z.infer<typeof Session>;

export const Explanation = z.object({
  resource: z.string(),
  summary: z.string(),
  details: Texts.describe("The causes, a line each."),
  remedies: Texts.describe("Commands that would change it."),
});
export type Explanation = z.infer<typeof Explanation>;

export const Explanations = z.object({ explanations: z.array(Explanation).readonly() });
export type Explanations = z.infer<typeof Explanations>;

export const Link = z.object({
  from: z.string().describe("What comes first, or is placed first."),
  to: z.string().describe("What depends on it."),
  kind: z.enum(["order", "colocation", "group", "volume"]),
  id: z.string().optional().describe("Of the constraint or the group."),
  score: z.number().optional().describe("Of a colocation. 1000000 is INFINITY; below 0 keeps the two apart."),
});
export type Link = z.infer<typeof Link>;

export const Graph = z.object({
  resources: z
    .array(z.object({ id: z.string(), kind: z.enum(["primitive", "group", "clone", "pod", "volume"]) }))
    .readonly()
    .describe("Primitives, as the status lists them, nearest first. `kind` says what each is part of or stands for."),
  links: z.array(Link).readonly(),
  truncated: z.boolean().describe("More is connected to it than is listed."),
});
export type Graph = z.infer<typeof Graph>;

export const Lock = z.object({
  volume: z.string(),
  kind: z.enum(["claim", "writer", "watcher", "advisory", "record", "flock"]),
  name: z.string(),
  client: z.string().describe("A client of Ceph, or a process."),
  address: z.string().describe("A client's address, or a path."),
  resource: z.string(),
  holder: z.string(),
  since: Time.optional().describe("When it was taken, if that is known."),
  firstSeen: Time.optional().describe("When an audit first found it."),
  accountedFor: z.boolean(),
  standing: z.enum(["held", "lost", "passing", "stale", "foreign"]),
  why: z.string(),
  seenBy: z.string().describe("The node that read it."),
});
export type Lock = z.infer<typeof Lock>;

export const Locks = z.object({
  locks: z.array(Lock).readonly(),
  free: Texts.describe("The volumes that were read and have none."),
  unread: z
    .array(
      z.object({
        id: z.string(),
        node: z.string().optional(),
        why: z.string(),
        expected: flag("The node is known to be down."),
      }),
    )
    .readonly(),
});
export type Locks = z.infer<typeof Locks>;

export const ShownConfiguration = z.object({
  version: z.number(),
  configuration: z
    .record(z.string(), z.unknown())
    .describe("As cib/configuration.schema.json describes it, with `******` in place of each secret."),
});
export type ShownConfiguration = z.infer<typeof ShownConfiguration>;

export const ErrorKind = z.enum([
  "usage",
  "unauthorized",
  "forbidden",
  "no-such-object",
  "no-such-route",
  "conflict",
  "failed",
  "invalid",
  "too-large",
  "not-json",
  "too-many",
  "unreachable",
  "timeout",
  "internal",
]);
export type ErrorKind = z.infer<typeof ErrorKind>;

export const ErrorBody = z.object({ error: z.object({ kind: ErrorKind, message: z.string() }) }).meta({ id: "Error" });
export type ErrorBody = z.infer<typeof ErrorBody>;
