// The tokens that a node has issued: an empty file for each, named by its expiry and the hash of its secret.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import { SECRET_BYTES } from "./token.ts";

const FILE_NAME = /^(?<expiresAt>\d+)-(?<hash>[\da-f]{64})$/;

interface Issued {
  readonly path: string;
  readonly hash: Buffer;
  readonly expiresAt: number;
}

function tokensHome(dir: string): string {
  return resolve(dir, "tokens");
}

/** Gives the secret, which is kept nowhere. Here and below, times are the wall clock's. */
export function issueSecret(dir: string, expiresAt: number): string {
  const secret = randomBytes(SECRET_BYTES).toString("hex");
  makePrivateDir(tokensHome(dir));
  replacePrivateFile(join(tokensHome(dir), `${expiresAt}-${hashOf(secret).toString("hex")}`), "");
  return secret;
}

export function isValidSecret(dir: string, secret: string, now: number): boolean {
  const shown = hashOf(secret);
  return issuedIn(dir).some(({ hash, expiresAt }) => timingSafeEqual(hash, shown) && now < expiresAt);
}

/** Says how many are left. One that has expired is removed, so that a clock that is set back does not revive it. */
export function dropExpiredTokens(dir: string, now: number): number {
  const issued = issuedIn(dir);
  const expired = issued.filter(({ expiresAt }) => expiresAt <= now);
  for (const { path } of expired) rmSync(path, { force: true });
  return issued.length - expired.length;
}

/** Says how many were still valid. */
export function revokeTokens(dir: string, now: number): number {
  const valid = dropExpiredTokens(dir, now);
  dropExpiredTokens(dir, Infinity);
  return valid;
}

function issuedIn(dir: string): Issued[] {
  const home = tokensHome(dir);
  return (existsSync(home) ? readdirSync(home) : []).flatMap((name) => {
    const { expiresAt, hash } = FILE_NAME.exec(name)?.groups ?? {};
    if (hash === undefined) return [];
    return { path: join(home, name), hash: Buffer.from(hash, "hex"), expiresAt: Number(expiresAt) };
  });
}

function hashOf(secret: string): Buffer {
  return createHash("sha256").update(secret).digest();
}
