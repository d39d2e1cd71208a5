// Issues and revokes join tokens.
import { DAY_MS } from "../cib/values.ts";
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { findDaemon } from "../daemon/presence.ts";
import { issueSecret, revokeTokens } from "../daemon/token-files.ts";
import { formatToken, pinOf, type Token } from "../daemon/token.ts";
import { readSecrets } from "../servers/credentials.ts";
import { formatEndpoint } from "../store/sentinel-set.ts";
import { reachDoor } from "./knock.ts";
import { Pending, until, type Patience } from "./patience.ts";
import { openNode } from "./premises.ts";

const DEFAULT_TTL_MS = 60 * 60_000;
const LONGEST_TTL_MS = 30 * DAY_MS;
const OPENING_TIMEOUT_MS = 15_000;

export interface Invitation {
  readonly token: string;
  /** ISO 8601. */
  readonly expires: string;
  readonly door: string;
}

/** Returns once the token can be used, if the daemon runs. */
export async function invite(dir: string, patience: Patience, ttlMs = DEFAULT_TTL_MS): Promise<Invitation> {
  if (ttlMs > LONGEST_TTL_MS) throw new SystoleError("usage", "A token can last 30 days at most.");
  const { name, door } = openNode(dir);
  if (door === undefined) {
    throw new SystoleError("failed", `${name} has no address for others to reach. Run "systole cluster init" first.`);
  }
  const pin = pinOf(readSecrets(dir).authorityCertificate);
  const expiresAt = Math.ceil(Date.now() + ttlMs);
  const token = { door, pin, expiresAt, secret: issueSecret(dir, expiresAt) };
  if (findDaemon(dir)) await awaitOpening(dir, token, patience);
  else patience.onWarning(`The token works only while ${name} runs. Start it with "systole cluster start".`);
  return { token: formatToken(token), expires: new Date(expiresAt).toISOString(), door: formatEndpoint(door) };
}

async function awaitOpening(dir: string, token: Token, patience: Patience): Promise<void> {
  const deadline = new Deadline(Math.min(OPENING_TIMEOUT_MS, Math.ceil(patience.deadline.remainingMs)));
  const check = async (): Promise<Pending | undefined> => {
    const socket = await reachDoor(token).catch(() => undefined);
    socket?.destroy();
    if (socket || Date.now() >= token.expiresAt) return undefined;
    return new Pending(`the daemon to listen at ${formatEndpoint(token.door)}`);
  };
  await until({ ...patience, deadline }, check, `${dir}/systole.log says why it does not.`);
}

/** Of this node's tokens. The door checks each secret as it is shown, so this holds at once. */
export function revokeInvitations(dir: string): number {
  openNode(dir);
  return revokeTokens(dir, Date.now());
}
