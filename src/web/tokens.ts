// The two tokens of the API. They are read at each use, so that a rotation holds at once in every server.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SystoleError } from "../client/errors.ts";
import { hasCode, messageOf } from "../system/errors.ts";
import { draftBeside, makePrivateDir, PRIVATE_FILE, replacePrivateFile } from "../system/private-files.ts";
import type { Role } from "./schemas.ts";

const ROLES: readonly Role[] = ["admin", "read-only"];
const TOKEN_BYTES = 32;
/** A file that was emptied or cut short must let nobody in. */
const SOUND = /^[\w-]{32,256}$/;

export function tokenPath(dir: string, role: Role): string {
  return join(dir, "web-tokens", role);
}

/** Makes it if there is none. */
export function tokenOf(dir: string, role: Role): string {
  const path = tokenPath(dir, role);
  if (readToken(path) === undefined) writing(path, createOnce);
  const token = readToken(path);
  if (token !== undefined) return token;
  const command = `systole web token${role === "admin" ? "" : " --read-only"} --rotate`;
  throw new SystoleError("failed", `${path} holds no token that can be read. Make a new one with "${command}".`);
}

export function rotateToken(dir: string, role: Role): string {
  writing(tokenPath(dir, role), replacePrivateFile);
  return tokenOf(dir, role);
}

export function roleOf(dir: string, shown: string): Role | undefined {
  const digest = digestOf(shown);
  const matching = ROLES.filter((role) => {
    const token = readToken(tokenPath(dir, role));
    return token !== undefined && timingSafeEqual(digestOf(token), digest);
  });
  return matching.at(-1);
}

/** Digests are of one length, so that comparing them gives away nothing. */
function digestOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function readToken(path: string): string | undefined {
  try {
    return SOUND.exec(readFileSync(path, "utf8").trim())?.[0];
  } catch {
    return undefined;
  }
}

function writing(path: string, write: (path: string, text: string) => void): void {
  try {
    makePrivateDir(dirname(path));
    write(path, `${randomBytes(TOKEN_BYTES).toString("hex")}\n`);
  } catch (error) {
    throw new SystoleError("failed", `Cannot write ${path}: ${messageOf(error)}`);
  }
}

/** Of two processes that make it at once, the first wins and both read its token. */
function createOnce(path: string, text: string): void {
  const draft = draftBeside(path);
  try {
    writeFileSync(draft, text, { mode: PRIVATE_FILE, flag: "wx", flush: true });
    linkSync(draft, path);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
