// The cluster in Prometheus' text format. A scrape reads the overview and what the history has gained, and runs no agent.
import { Gauge, Registry } from "prom-client";
import type { Client } from "../../client/client.ts";
import { HistoryTail } from "../../client/history-tail.ts";
import { type Facts, GAUGES } from "./gauges.ts";
import { glanceAt, inTime } from "./glance.ts";
import { LockAges } from "./lock-ages.ts";
import { Tallies } from "./tallies.ts";

export interface Metrics {
  render(): Promise<string>;
  readonly contentType: string;
}

export function createMetrics(client: Client): Metrics {
  const counted = new Registry();
  const [tallies, lockAges] = [new Tallies(counted), new LockAges()];
  const tail = new HistoryTail((entry) => {
    tallies.recall(entry);
    lockAges.note(entry);
  });

  const catchUp = oneAtATime(async () => {
    const entries = await tail.read(client);
    tallies.count(entries);
    for (const entry of entries) lockAges.note(entry);
  });

  const render = oneAtATime(async () => {
    const [glance] = await Promise.all([glanceAt(client), inTime(catchUp(), undefined)]);
    const now = Date.now();
    const facts = "overview" in glance ? { ...glance, locks: lockAges.held(glance.overview), now } : undefined;
    if (facts) lockAges.forgetAllBut(facts.overview, now);
    return Registry.merge([gaugesOf(facts), counted]).metrics();
  });

  return { render, contentType: counted.contentType };
}

/** They are made anew each time, so what is gone or unknown has no series. */
function gaugesOf(facts: Facts | undefined): Registry {
  const registry = new Registry();
  const registers = [registry];
  new Gauge({ name: "systole_up", help: "1 if the store and a node answer.", registers }).set(facts ? 1 : 0);
  if (!facts) return registry;
  for (const { read, ...spec } of GAUGES) {
    const gauge = new Gauge({ ...spec, registers });
    for (const [value, ...labels] of read(facts)) gauge.labels(...labels).inc(Number(value));
  }
  return registry;
}

/** A call that comes during another shares its result. */
function oneAtATime<T>(work: () => Promise<T>): () => Promise<T> {
  let underWay: Promise<T> | undefined;
  return () => (underWay ??= work().finally(() => (underWay = undefined)));
}
