// Node's own HTTP client, as `fetch` would cost a daemon several megabytes. It follows no redirect.
import { createHmac } from "node:crypto";
import type { OutgoingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Addressee } from "../../cib/alerts.ts";
import { formatDuration } from "../../cib/values.ts";

/** docs/alerts.md states the same. */
const PAUSES = { firstMs: 1000, longestMs: 60_000, longestAskedMs: 300_000 };

export interface Letter {
  readonly id: string;
  readonly body: string;
}

export interface Errand {
  /** The addressee as it is configured at each try, whose secrets may have been mended. Undefined once it is deleted. */
  readonly addressee: () => Addressee | undefined;
  readonly onRetry: (reason: string, pauseMs: number) => void;
  readonly signal: AbortSignal;
}

interface Refusal {
  /** Never with a part of the URL or of the answer's body, which may hold a secret. */
  readonly reason: string;
  readonly isFinal?: boolean;
  readonly retryAfter?: string;
}

/** Rejects with the last reason once there is no point in trying again. */
export async function postWithRetries(letter: Letter, errand: Errand): Promise<void> {
  for (let tries = 1; ; tries++) {
    const addressee = errand.addressee();
    if (!addressee) return;
    const refusal = await post(letter, addressee, errand.signal);
    if (!refusal) return;
    if (refusal.isFinal || tries > addressee.retries) {
      throw new Error(
        `${refusal.reason}; event ${letter.id} is given up after ${tries === 1 ? "1 try" : `${tries} tries`}`,
      );
    }
    const pauseMs = pauseAfter(tries, refusal.retryAfter, Date.now());
    errand.onRetry(refusal.reason, pauseMs);
    await sleep(pauseMs, undefined, { ref: false, signal: errand.signal });
  }
}

/** `Retry-After` is a number of seconds or a date. It can only lengthen the pause. */
export function pauseAfter(tries: number, retryAfter = "", now: number): number {
  const askedMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now || 0;
  const usualMs = Math.min(PAUSES.firstMs * 2 ** (tries - 1), PAUSES.longestMs);
  return Math.max(usualMs, Math.min(askedMs, PAUSES.longestAskedMs));
}

async function post(letter: Letter, addressee: Addressee, closing: AbortSignal): Promise<Refusal | undefined> {
  const { recipient = "", timeoutMs } = addressee;
  const { request } = /^https:/i.test(recipient) ? await import("node:https") : await import("node:http");
  return new Promise<Refusal | undefined>((resolve) => {
    const options = { method: "POST", headers: headersFor(letter, addressee), agent: false, signal: closing };
    const call = request(recipient, options, ({ statusCode = 0, headers }) => {
      end(statusCode >= 200 && statusCode < 300 ? undefined : refusalOf(statusCode, headers["retry-after"]));
    });
    const timer = setTimeout(() => end({ reason: `no answer within ${formatDuration(timeoutMs)}` }), timeoutMs);
    const end = (refusal: Refusal | undefined): void => {
      resolve(refusal);
      clearTimeout(timer);
      call.destroy();
    };
    call.on("error", (error) => end({ reason: codeOf(error), isFinal: closing.aborted })).end(letter.body);
  }).catch((error: unknown) => ({ reason: codeOf(error), isFinal: true }));
}

function refusalOf(status: number, retryAfter: string | undefined): Refusal {
  const reason = `HTTP ${status}${status >= 300 && status < 400 ? ", and redirects are not followed" : ""}`;
  return { reason, isFinal: status < 500 && status !== 408 && status !== 429, retryAfter };
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "the request could not be made";
}

/** The signature covers the time of this try, so that a receiver can refuse a replay. */
function headersFor({ id, body }: Letter, { parameters: { token, secret } }: Addressee): OutgoingHttpHeaders {
  const seconds = Math.floor(Date.now() / 1000);
  const sign = (key: string): string => createHmac("sha256", key).update(`${seconds}.${body}`).digest("hex");
  return {
    "content-type": "application/json",
    "user-agent": "systole",
    "systole-event": id,
    ...(token ? { authorization: `Bearer ${token}` } : {}),
    ...(secret ? { "systole-signature": `t=${seconds},sha256=${sign(secret)}` } : {}),
  };
}
