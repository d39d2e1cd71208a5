// Node attributes that last until a reboot. Each node keeps its own, and is the only one to change them.
import type { Revision } from "./revision.ts";

export interface Attribute {
  readonly name: string;
  /** Absent once it is deleted. The rest stays, since a deletion is dampened too. */
  readonly value?: string;
  /** A change waits this long before it reaches the scheduler. */
  readonly delayMs?: number;
  /** The latest change is not to wait. */
  readonly urgent?: true;
  /** It can be read, but never reaches the scheduler. */
  readonly private?: true;
}

/** How a write is to be treated. An attribute keeps its delay, and is private or not from its first write on. */
export type Handling = Pick<Attribute, "delayMs" | "urgent" | "private">;

export type AttributeCall =
  /** Without `name`, all of them. */
  | { readonly type: "read"; readonly name?: string }
  | ({ readonly type: "set"; readonly name: string; readonly value: string } & Handling)
  | ({ readonly type: "add"; readonly name: string; readonly amount: number } & Handling)
  | ({ readonly type: "delete"; readonly name: string } & Handling)
  | { readonly type: "dampen"; readonly name: string; readonly delayMs: number }
  /** Ends the wait of every change. */
  | { readonly type: "flush" };

export type AttributeReply =
  /** `values` are those that were read. They are the latest, whatever their delay. */
  | { readonly type: "done"; readonly values: readonly (readonly [name: string, value: string])[] }
  /** The node is down, and so has none. */
  | { readonly type: "down" }
  | { readonly type: "refused"; readonly kind: "invalid" | "no-such-object" | "unreachable"; readonly reason: string };

/** What one node has to say to others about their attributes. Each part stays until its addressee has shown it read. */
export interface Mail {
  /** `id` is the sender's incarnation and a count. A call is for one incarnation, which takes it once. */
  readonly calls: readonly {
    readonly id: Revision;
    readonly to: string;
    readonly incarnation: number;
    readonly call: AttributeCall;
  }[];
  readonly replies: readonly { readonly id: Revision; readonly to: string; readonly reply: AttributeReply }[];
}
