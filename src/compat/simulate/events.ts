// What crm_simulate's flags suppose to have happened.
import { quote } from "../../cib/problem.ts";
import { parseBoolean } from "../../cib/values.ts";
import { bootNode, failNode, powerOffNode, setTicket } from "../../client/simulation/events.ts";
import { injectResult, type Result } from "../../client/simulation/results.ts";
import type { Scene } from "../../client/simulation/scene.ts";
import { usage } from "../flags.ts";
import type { Call } from "../tool.ts";

type Event = readonly [words: (value: string) => string, apply: (scene: Scene, value: string) => Scene];

function ticket(change: Parameters<typeof setTicket>[2]): Event[1] {
  return (scene, name) => setTicket(scene, name, change);
}

function withQuorum(scene: Scene, text: string): Scene {
  const quorum = parseBoolean(text);
  if (quorum === undefined) throw usage(`--quorum takes true or false, not ${quote(text)}.`);
  return { ...scene, voters: undefined, status: { ...scene.status, quorum } };
}

/** By flag, in the order in which they apply. Quorum follows from who is there, unless it is given. */
const EVENTS = {
  quorum: [(value) => `Setting quorum: ${value}`, withQuorum],
  nodeUp: [(node) => `Bringing node ${node} online`, bootNode],
  nodeDown: [(node) => `Taking node ${node} offline`, powerOffNode],
  nodeFail: [(node) => `Failing node ${node}`, failNode],
  grant: [(name) => `Granting ticket ${name}`, ticket({ granted: true })],
  revoke: [(name) => `Revoking ticket ${name}`, ticket({ granted: false })],
  standby: [(name) => `Making ticket ${name} standby`, ticket({ standby: true })],
  activate: [(name) => `Activating ticket ${name}`, ticket({ standby: false })],
  inject: [
    (spec) => `Injecting ${spec} into the configuration`,
    (scene, spec) => injectResult(scene, readResult(spec)),
  ],
} satisfies Record<string, Event>;

export interface Modification {
  readonly flag: string;
  readonly value: string;
  readonly words: string;
}

export function suppose(first: Scene, mentions: Call["mentions"]): { scene: Scene; modifications: Modification[] } {
  let scene = first;
  const modifications: Modification[] = [];
  for (const [flag, [words, apply]] of Object.entries<Event>(EVENTS)) {
    for (const [, value] of mentions.filter(([name]) => name === flag)) {
      scene = apply(scene, value);
      modifications.push({ flag, value, words: words(value) });
    }
  }
  return { scene, modifications };
}

export function readResult(spec: string): Result {
  const [, resource, action = "", interval, node = "", rc] =
    /^(.+?)_(migrate_to|migrate_from|[a-z-]+)_(\d+)@([^=]+)=(\d{1,3})$/.exec(spec) ?? [];
  if (resource !== undefined) return { resource, action, intervalMs: Number(interval), node, rc: Number(rc) };
  throw usage(`${quote(spec)} is not RESOURCE_ACTION_MILLISECONDS@NODE=RC, such as db_monitor_10000@node1=7.`);
}
