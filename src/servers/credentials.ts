// What makes a machine a member: the cluster's password and authority, and a certificate that the node signs for itself.
import { createPrivateKey, randomBytes, X509Certificate } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { isIP } from "node:net";
import { join, resolve } from "node:path";
import { hasCode } from "../system/errors.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import { ServerError } from "./errors.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const LIFETIME_MS = 365 * DAY_MS;
/** So early that it takes a peer's clock months ahead to see a certificate as expired. */
const RENEW_AHEAD_MS = 270 * DAY_MS;
const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "::1"];

type CredentialFile = "password" | "ca.crt" | "ca.key" | "node.crt" | "node.key";

/** The same on every member. Certificates and keys are in PEM. */
export interface Secrets {
  readonly password: string;
  readonly authorityCertificate: string;
  readonly authorityKey: string;
}

export interface Holder {
  readonly name: string;
  readonly host: string;
}

export function credentialsHome(dir: string): string {
  return resolve(dir, "credentials");
}

export async function newSecrets(): Promise<Secrets> {
  const { newAuthority } = await import("./certificates.ts");
  const { certificate, key } = await newAuthority();
  return { password: randomBytes(32).toString("hex"), authorityCertificate: certificate, authorityKey: key };
}

export async function installCredentials(dir: string, secrets: Secrets, holder: Holder): Promise<void> {
  rmSync(credentialsHome(dir), { recursive: true, force: true });
  makePrivateDir(credentialsHome(dir));
  write(dir, "password", secrets.password);
  write(dir, "ca.crt", secrets.authorityCertificate);
  write(dir, "ca.key", secrets.authorityKey);
  await issue(dir, holder, Date.now());
}

export function hasCredentials(dir: string): boolean {
  return existsSync(join(credentialsHome(dir), "node.crt"));
}

export function readSecrets(dir: string): Secrets {
  return {
    password: read(dir, "password").trim(),
    authorityCertificate: read(dir, "ca.crt"),
    authorityKey: read(dir, "ca.key"),
  };
}

/** What this node shows in a handshake: its certificate, followed by the authority's. */
export function readCertificateChain(dir: string): { cert: string; key: string } {
  return { cert: read(dir, "node.crt") + read(dir, "ca.crt"), key: read(dir, "node.key") };
}

/** Signs a new certificate if the present one is old, damaged or another's. `now` is the wall clock. */
export async function renewIfDue(dir: string, holder: Holder, now: number): Promise<boolean> {
  if (servesUntil(dir, holder) - now > RENEW_AHEAD_MS) return false;
  await issue(dir, holder, now);
  return true;
}

function servesUntil(dir: string, { host }: Holder): number {
  try {
    const certificate = new X509Certificate(read(dir, "node.crt"));
    const serves =
      certificate.verify(new X509Certificate(read(dir, "ca.crt")).publicKey) &&
      certificate.checkPrivateKey(createPrivateKey(read(dir, "node.key"))) &&
      (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host)) !== undefined;
    return serves ? Date.parse(certificate.validTo) : -Infinity;
  } catch {
    return -Infinity;
  }
}

/** A sound key is kept, so that a renewal replaces one file, and no reader meets a certificate beside the wrong key. */
async function issue(dir: string, { name, host }: Holder, now: number): Promise<void> {
  const { certify, newKey } = await import("./certificates.ts");
  const authority = { certificate: read(dir, "ca.crt"), key: read(dir, "ca.key") };
  if (!hasSoundKey(dir)) write(dir, "node.key", newKey());
  const subject = { name, hosts: [...new Set([host, ...LOOPBACK_HOSTS])], key: read(dir, "node.key") };
  write(dir, "node.crt", await certify(authority, subject, new Date(now + LIFETIME_MS)));
}

function hasSoundKey(dir: string): boolean {
  try {
    return createPrivateKey(read(dir, "node.key")).asymmetricKeyType === "ec";
  } catch {
    return false;
  }
}

function read(dir: string, name: CredentialFile): string {
  const path = join(credentialsHome(dir), name);
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT")) throw new ServerError(`${path} is missing. Copy it from another member.`);
    throw error;
  }
}

function write(dir: string, name: CredentialFile, text: string): void {
  replacePrivateFile(join(credentialsHome(dir), name), text);
}
