// A join token, as the operator carries it from one machine to another.
import { createHash, X509Certificate } from "node:crypto";
import type { Endpoint } from "../store/sentinel-set.ts";

export interface Token {
  readonly door: Endpoint;
  /** Names the cluster's authority, so that the joining machine knows whom it tells the secret. */
  readonly pin: string;
  readonly secret: string;
  /** By the wall clock of the node that issued it. Only that node's own record counts: this one is for messages. */
  readonly expiresAt: number;
}

export const SECRET_BYTES = 24;

const PREFIX = "systole1-";
const LONGEST_TEXT = 1024;
const CHECK_BYTES = 4;
/** Where each field begins. The host takes the rest, up to the checksum. */
const AT = { port: 0, expiresAt: 2, pin: 8, secret: 40, host: 40 + SECRET_BYTES };
const EXPIRY_BYTES = AT.pin - AT.expiresAt;

export function pinOf(certificate: string | Buffer): string {
  return createHash("sha256").update(new X509Certificate(certificate).raw).digest("hex");
}

export function formatToken({ door, pin, secret, expiresAt }: Token): string {
  const numbers = Buffer.alloc(AT.pin);
  numbers.writeUInt16BE(door.port, AT.port);
  numbers.writeUIntBE(expiresAt, AT.expiresAt, EXPIRY_BYTES);
  const body = Buffer.concat([numbers, Buffer.from(pin, "hex"), Buffer.from(secret, "hex"), Buffer.from(door.host)]);
  return PREFIX + Buffer.concat([body, checksumOf(body)]).toString("base64url");
}

/** Undefined if it is no token, or not whole. The blanks and line breaks that a terminal or a mail adds do no harm. */
export function parseToken(typed: string): Token | undefined {
  const text = typed.replace(/\s/g, "");
  if (!text.startsWith(PREFIX) || text.length > LONGEST_TEXT) return undefined;
  const bytes = Buffer.from(text.slice(PREFIX.length), "base64url");
  const body = bytes.subarray(0, -CHECK_BYTES);
  if (body.length <= AT.host || !checksumOf(body).equals(bytes.subarray(-CHECK_BYTES))) return undefined;
  return {
    door: { host: body.toString("utf8", AT.host), port: body.readUInt16BE(AT.port) },
    pin: body.toString("hex", AT.pin, AT.secret),
    secret: body.toString("hex", AT.secret, AT.host),
    expiresAt: body.readUIntBE(AT.expiresAt, EXPIRY_BYTES),
  };
}

function checksumOf(body: Buffer): Buffer {
  return createHash("sha256").update(body).digest().subarray(0, CHECK_BYTES);
}
