import { isShunned, majorityOf, type Ledger } from "./ledger.ts";
import type { Heartbeat } from "./messages.ts";
import { isNewer, type Revision } from "./revision.ts";
import { lifeOf } from "./seats.ts";
import { GRACE_MS, HEARD_MS } from "./time.ts";

type Seats = Pick<Ledger, "members" | "applicants">;

interface Peer {
  heartbeat: Heartbeat;
  /** When its count was last seen to move. The first heartbeat seen may be years old, so that is no move. */
  movedAt: number;
  /** When it sent that heartbeat, at the latest. One that a store failover held back is older than it looks. */
  spokeAt: number;
  /** When this node sent the newest heartbeat that the peer has echoed. */
  echoedAt: number;
  /** The latest term that it said it leads or stands for, and when it last said so. */
  ledTerm: number;
  ledAt: number;
}

/** What one node makes of the others' heartbeats: who is silent, and whether it has quorum. It uses only its own clock. */
export class Hearing {
  readonly #name: string;
  readonly #incarnation: number;
  readonly #startedAt: number;
  readonly #peers = new Map<string, Peer>();
  #majoritySince: number;
  #majorityUntil = -Infinity;
  #majorityEchoedAt = -Infinity;
  /** The same, but it does not fall back when the members change. It begins at the daemon's start. */
  #lastQuorumAt: number;

  constructor(name: string, incarnation: number, now: number) {
    this.#name = name;
    this.#incarnation = incarnation;
    this.#startedAt = now;
    this.#majoritySince = now;
    this.#lastQuorumAt = now;
  }

  /** To be called whenever the members change, too. */
  observe(heartbeats: readonly Heartbeat[], { members, applicants }: Seats, now: number): void {
    for (const heartbeat of heartbeats) {
      if (heartbeat.node !== this.#name) this.#hear(heartbeat, now);
    }
    for (const { name, life } of applicants.length > 0 ? [...members, ...applicants] : members) {
      if (lifeOf(this.#peers.get(name)?.heartbeat.count.era ?? Infinity) < life) this.#peers.delete(name);
    }
    const peers = members.map(({ name }) => this.#peers.get(name)).filter((peer) => peer !== undefined);
    const isMember = members.some(({ name, life }) => name === this.#name && life === lifeOf(this.#incarnation));
    const needed = majorityOf(members.length) - (isMember ? 1 : 0);
    const majorityUntil = latestShared(peers, "movedAt", needed) + HEARD_MS;
    if (now >= this.#majorityUntil) this.#majoritySince = now;
    this.#majorityUntil = majorityUntil;
    this.#lastQuorumAt = Math.max(this.#lastQuorumAt, Math.min(this.#majorityEchoedAt, now));
    this.#majorityEchoedAt = latestShared(peers, "echoedAt", needed);
  }

  echoes({ members }: Ledger): Heartbeat["echoes"] {
    const echoes: [string, Revision][] = [];
    const shunned = members.filter(isShunned);
    for (const [name, { heartbeat }] of this.#peers) {
      if (!shunned.some((member) => member.name === name)) echoes.push([name, heartbeat.count]);
    }
    return echoes;
  }

  /** When it began to hear the majority that it hears now. */
  get majoritySince(): number {
    return this.#majoritySince;
  }

  /** When it stops hearing a majority, unless more heartbeats come. */
  get majorityUntil(): number {
    return this.#majorityUntil;
  }

  hearsMajority(now: number): boolean {
    return now < this.#majorityUntil;
  }

  hears(name: string, now: number): boolean {
    return name === this.#name || now < (this.#peers.get(name)?.movedAt ?? -Infinity) + HEARD_MS;
  }

  /** Undefined while it is heard. Of one that this daemon never heard, it knows only since when it has listened. */
  silenceMs(name: string, now: number): number | undefined {
    if (this.hears(name, now)) return undefined;
    return Math.round(now - Math.max(this.#peers.get(name)?.spokeAt ?? -Infinity, this.#startedAt));
  }

  incarnationOf(name: string): number | undefined {
    return this.#peers.get(name)?.heartbeat.count.era;
  }

  /** When it last heard a member that leads or stands for this term, or a later one. */
  leaderHeardAt(term: number): number {
    let heardAt = -Infinity;
    for (const { ledTerm, ledAt } of this.#peers.values()) {
      if (ledTerm >= term) heardAt = Math.max(heardAt, ledAt);
    }
    return heardAt;
  }

  /** When a member is lost if it stays silent. An observer that may itself be the one cut off blames nobody. */
  lostAt(name: string, timeoutMs: number, now: number): number {
    if (name === this.#name || !this.hearsMajority(now)) return Infinity;
    const silentSince = Math.max(this.#peers.get(name)?.spokeAt ?? -Infinity, this.#startedAt);
    return Math.max(silentSince + timeoutMs, this.#majoritySince + GRACE_MS);
  }

  /** A majority, itself included, has echoed a heartbeat that it sent less than `timeoutMs` ago. */
  hasQuorum(timeoutMs: number, now: number): boolean {
    return now < this.#majorityEchoedAt + timeoutMs;
  }

  /** When `no-quorum-policy` applies. A daemon that has just started gets the full time to find the others. */
  quorumLapsesAt(timeoutMs: number): number {
    return Math.max(this.#majorityEchoedAt, this.#lastQuorumAt) + timeoutMs;
  }

  #hear(heartbeat: Heartbeat, now: number): void {
    let peer = this.#peers.get(heartbeat.node);
    if (!peer) {
      peer = { heartbeat, movedAt: -Infinity, spokeAt: -Infinity, echoedAt: -Infinity, ledTerm: 0, ledAt: -Infinity };
      this.#peers.set(heartbeat.node, peer);
    } else if (isNewer(heartbeat.count, peer.heartbeat.count)) {
      peer.spokeAt = Math.min(now, sentBy(heartbeat.count, peer));
      peer.heartbeat = heartbeat;
      peer.movedAt = now;
      if (heartbeat.leads > 0) {
        peer.ledTerm = heartbeat.leads;
        peer.ledAt = now;
      }
    }
    // A machine that has been replaced may know of no verdict, and must not lend its successor's echo to anyone.
    if (lifeOf(heartbeat.count.era) < lifeOf(peer.heartbeat.count.era)) return;
    const echo = heartbeat.echoes.find(([name]) => name === this.#name)?.[1];
    if (echo?.era === this.#incarnation) peer.echoedAt = Math.max(peer.echoedAt, echo.serial);
  }
}

/** A count is its sender's clock, so it tells how much later than the last heartbeat this one was sent. */
function sentBy(count: Revision, { heartbeat: last, movedAt }: Peer): number {
  const isComparable = count.era === last.count.era && movedAt > -Infinity;
  return isComparable ? movedAt + count.serial - last.count.serial : Infinity;
}

/** The latest time that `count` of the peers have all reached. */
function latestShared(peers: readonly Peer[], time: "movedAt" | "echoedAt", count: number): number {
  if (count === 0) return Infinity;
  let latest = -Infinity;
  for (const candidate of peers) {
    const at = candidate[time];
    if (at > latest && peers.filter((peer) => peer[time] >= at).length >= count) latest = at;
  }
  return latest;
}
