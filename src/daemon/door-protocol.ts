// What is said at a door, a line of JSON at a time: an application, replies up to a welcome or a refusal, a receipt.
import type { Socket } from "node:net";
import type { Site } from "../cluster/ledger.ts";
import type { Ballot } from "../cluster/voter.ts";
import type { Secrets } from "../servers/credentials.ts";
import { decode, encode } from "../store/format.ts";

/** The door first says whether the cluster runs its own store, to one who has shown a secret. */
export interface Knock {
  readonly secret: string;
  /** The joining machine's wall clock. */
  readonly now: number;
}

export interface Application {
  readonly name: string;
  readonly host: string;
  readonly site?: Site;
  readonly witness: boolean;
  readonly replace: boolean;
}

export interface Greeting {
  readonly type: "greeting";
  readonly cluster: string;
  readonly ownsStore: boolean;
  readonly now: number;
}

export interface Welcome {
  readonly type: "welcome";
  readonly secrets: Secrets;
  /** Of the operator's own store. The cluster's own is at the sites that the ledger lists. */
  readonly storeUrl?: string;
  readonly ballot: Ballot;
}

export type RefusalKind = "failed" | "invalid" | "exists" | "no-such-object" | "timeout";

export type Reply =
  | Greeting
  | Welcome
  | { readonly type: "waiting"; readonly waitingFor: string }
  | { readonly type: "refused"; readonly kind: RefusalKind; readonly reason: string };

/** The joining machine has founded its directory. Without this word, the door takes its enrolment back. */
export interface Receipt {
  readonly settled: true;
}

export function send(socket: Socket, message: Knock | Application | Reply | Receipt): void {
  if (socket.writable) socket.write(`${encode(message)}\n`);
}

/** Ends when the connection does. Throws once more than `limitBytes` have come in all. */
export async function* messagesFrom(socket: Socket, limitBytes: number): AsyncGenerator<unknown, void> {
  let pending = "";
  let receivedBytes = 0;
  for await (const chunk of socket.setEncoding("utf8").iterator({ destroyOnReturn: false }) as AsyncIterable<string>) {
    receivedBytes += Buffer.byteLength(chunk);
    if (receivedBytes > limitBytes) throw new RangeError(`more than ${limitBytes} bytes were sent`);
    const lines = chunk.split("\n");
    lines[0] = pending + (lines[0] ?? "");
    pending = lines.pop() ?? "";
    for (const line of lines) yield decode(line, "The other machine's message");
  }
}
