// Makes a node's directory, and reads who it is.
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { emptyConfiguration } from "../cib/resources.ts";
import { foundingLedger, type Edition, type Seat } from "../cluster/ledger.ts";
import type { Ballot } from "../cluster/voter.ts";
import { writeAddress, type StoreAddress } from "../store/address.ts";
import { decode, encode, NewerFormatError } from "../store/format.ts";
import type { Endpoint } from "../store/sentinel-set.ts";
import { messageOf } from "../system/errors.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import { ballotPath, ballotText } from "./ballot-file.ts";
import { PermanentError } from "./errors.ts";

/** The directory of the machine's own node, as against those of trials and tests. */
export const SYSTEM_DIR = "/var/lib/systole";

export interface Identity {
  readonly name: string;
  /** Whether the cluster runs its own store, as against the operator's. */
  readonly ownsStore: boolean;
  /** Where it lets new machines in. A node that was given no address has no door. */
  readonly door?: Endpoint;
  /** It has been removed from its cluster. */
  readonly dismissed?: true;
}

export interface Founding {
  readonly name: string;
  /** All the founding members, this one included. */
  readonly members: readonly Omit<Seat, "life">[];
  readonly address: StoreAddress;
  readonly ownsStore?: boolean;
  readonly door?: Endpoint;
}

export function newClusterId(): string {
  return randomBytes(8).toString("hex");
}

export function foundNode(dir: string, { name, members, address, ownsStore = false, door }: Founding): void {
  const ballot = { incarnation: 0, term: 0, candidate: null, ledger: foundingLedger(members, firstEdition()) };
  settleNode(dir, { name, ownsStore, door }, address, ballot);
}

/** The identity is written last: a directory that lacks it was never fully founded. */
export function settleNode(dir: string, identity: Identity, address: StoreAddress, ballot: Ballot): void {
  makePrivateDir(dir);
  writeAddress(dir, address);
  replacePrivateFile(ballotPath(dir), ballotText(ballot));
  writeIdentity(dir, identity);
}

export function readIdentity(dir: string): Identity | undefined {
  const path = identityPath(dir);
  if (!existsSync(path)) return undefined;
  try {
    return decode(readFileSync(path, "utf8"), path) as Identity;
  } catch (error) {
    if (error instanceof NewerFormatError) throw error;
    throw new PermanentError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

export function writeIdentity(dir: string, identity: Identity): void {
  replacePrivateFile(identityPath(dir), `${encode(identity)}\n`);
}

export function identityPath(dir: string): string {
  return join(dir, "node.json");
}

/** With Pacemaker's stickiness of 0, every node that comes or goes would reshuffle healthy resources. */
function firstEdition(): Edition {
  const resourceDefaults = [{ id: "rsc-options", values: { "resource-stickiness": "1" } }];
  const configuration = { ...emptyConfiguration(), resourceDefaults };
  return { version: 1, who: "systole", at: Date.now(), changes: ["founded the cluster"], configuration };
}
