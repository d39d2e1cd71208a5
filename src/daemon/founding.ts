// Makes a node's directory, and reads who it is.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { emptyConfiguration } from "../cib/resources.ts";
import { foundingLedger, type Edition } from "../cluster/ledger.ts";
import { writeAddress, type StoreAddress } from "../store/address.ts";
import { decode, encode } from "../store/format.ts";
import { ballotPath, ballotText } from "./ballot-file.ts";
import { DaemonError, messageOf } from "./errors.ts";

export interface Identity {
  readonly name: string;
  /** Whether this node runs the store's `redis-server`. */
  readonly ownsStore: boolean;
}

export interface Founding {
  readonly name: string;
  /** All the founding members, this one included. */
  readonly members: readonly string[];
  readonly address: StoreAddress;
  readonly ownsStore?: boolean;
}

export function newClusterId(): string {
  return randomBytes(8).toString("hex");
}

/** The identity is written last: a directory that lacks it was never fully founded. */
export function foundNode(dir: string, { name, members, address, ownsStore = false }: Founding): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const ballot = { incarnation: 0, term: 0, candidate: null, ledger: foundingLedger(members, firstEdition()) };
  writeFileSync(ballotPath(dir), ballotText(ballot), { mode: 0o600, flush: true });
  writeAddress(dir, address);
  writeIdentity(dir, { name, ownsStore });
}

export function readIdentity(dir: string): Identity | undefined {
  const path = identityPath(dir);
  if (!existsSync(path)) return undefined;
  try {
    return decode(readFileSync(path, "utf8"), path) as Identity;
  } catch (error) {
    throw new DaemonError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

export function writeIdentity(dir: string, identity: Identity): void {
  const path = identityPath(dir);
  writeFileSync(`${path}.new`, `${encode(identity)}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

function identityPath(dir: string): string {
  return join(dir, "node.json");
}

/** With Pacemaker's stickiness of 0, every node that comes or goes would reshuffle healthy resources. */
function firstEdition(): Edition {
  const resourceDefaults = [{ id: "rsc-options", values: { "resource-stickiness": "1" } }];
  const configuration = { ...emptyConfiguration(), resourceDefaults };
  return { version: 1, who: "systole", at: Date.now(), changes: ["founded the cluster"], configuration };
}
