// The store lives on the nodes, so that one fault can take a member, the controller and the primary at once.
import type { Scenario } from "../scenario.ts";
import { serviceOn, WATCHDOGS } from "./common.ts";

const NODES = ["node1", "node2", "node3"];
const BOTH_BUSY = serviceOn("node1") + serviceOn("node2", "web");
const GOES_ON = { when: "property x=1", expect: ["acknowledged"] };
const ALL_RUNS = { when: "settle; status", expect: ["status: db on node", "status: web on node"] };

function losing(how: string, verb: string, mend: string): Scenario {
  return {
    name: `each of three nodes in turn is ${how} while it has the primary, and nothing restarts on the others`,
    ownsStore: true,
    configuration: NODES.map(
      (node) => `${serviceOn(node, `on-${node}`)}\nlocation at-${node} on-${node} inf: ${node}`,
    ).join(""),
    steps: NODES.flatMap((node) => [
      { when: `the primary moves to ${node}; wait 11s; property x=${node}`, expect: ["acknowledged"] },
      {
        when: `${verb} ${node}`,
        expect: ["the store's primary is now on", `${node} is down`, `start of on-${node} is done`],
        notYet: [
          "stop ",
          ...NODES.filter((other) => other !== node).flatMap((other) => [`start on-${other}`, `${other} is condemned`]),
        ],
      },
      { when: `${mend} ${node}; boot ${node}`, expect: [`${node} is up`, `start of on-${node} is done on ${node}`] },
    ]),
  };
}

/** node3 is the witness. */
function cutting(primary: string, from: string, to: string, bothWays: boolean): Scenario {
  const cut = `${from} cannot reach ${to}${bothWays ? `; ${to} cannot reach ${from}` : ""}`;
  return {
    name: `two nodes and a witness go on, with the primary on ${primary}, when ${cut.replace("; ", " and ")}`,
    witnesses: ["node3"],
    ownsStore: true,
    configuration: BOTH_BUSY,
    sweep: 1,
    steps: [
      { when: `the primary moves to ${primary}; wait 11s; ${cut}; wait 30s`, never: ["fence node3", "node3 leads"] },
      GOES_ON,
      ALL_RUNS,
    ],
  };
}

const CUTS = NODES.flatMap((primary) =>
  NODES.flatMap((from) =>
    NODES.filter((to) => to !== from).flatMap((to) => [
      cutting(primary, from, to, false),
      ...(from < to ? [cutting(primary, from, to, true)] : []),
    ]),
  ),
);

export default [
  losing("killed", "kill", "boot"),
  losing("frozen", "pause", "resume"),
  losing("cut off", "cut off", "heal"),
  {
    name: "a node that is cut off with the primary and the controller acknowledges nothing, and fences nobody",
    ownsStore: true,
    configuration: BOTH_BUSY,
    steps: [
      { when: "fences fail; cut off node1", expect: ["node2 leads"], never: ["by node1", "start web"] },
      GOES_ON,
      { when: "heal node1; wait 15s" },
      ALL_RUNS,
    ],
  },
  {
    name: "a primary that dies with a write that no replica has loses no acknowledged edit",
    ownsStore: true,
    configuration: BOTH_BUSY,
    steps: [
      { when: "resource stop web", expect: ["acknowledged"] },
      { when: "kill node1", expect: ["node1 is down"], never: ["start web"] },
      { when: "settle; status", expect: ["status: web stopped"] },
    ],
  },
  {
    name: "after power loss on all nodes, two that boot without the old primary bring everything back",
    ownsStore: true,
    configuration: BOTH_BUSY,
    steps: [GOES_ON, { when: "kill node1 node2 node3; boot node2 node3", expect: ["node1 is down"] }, ALL_RUNS],
  },
  {
    name: "a network that is away for 7 s restarts nothing, and one that is away for 40 s gets nobody fenced",
    ownsStore: true,
    configuration: BOTH_BUSY,
    steps: [
      { when: "cut off node1 node2 node3; wait 7s", never: ["fence "], notYet: ["stop "] },
      { when: "reconnect node1 node2; wait 900ms; reconnect node3; wait 20s; settle", notYet: ["start ", "stop "] },
      { when: "cut off node1 node2 node3; wait 40s", expect: ["quorum was lost", "quorum was lost"] },
      { when: "reconnect node1 node2; wait 900ms; reconnect node3; wait 5s" },
      ALL_RUNS,
    ],
  },
  {
    name: "watchdogs outlast a failover of the store",
    ownsStore: true,
    configuration: BOTH_BUSY + WATCHDOGS,
    steps: [{ when: "kill node1", expect: ["node1 is down"], never: ["resets", "start web"] }, ALL_RUNS],
  },
  {
    name: "the copies follow the members, while one of them is cut off",
    ownsStore: true,
    configuration: BOTH_BUSY,
    steps: [
      { when: "cut off node3; cluster join node4; cluster join node5", expect: ["is joined", "is joined"] },
      { when: "settle; kill node1", expect: ["the store's primary is now on", "node1 is down"] },
      ALL_RUNS,
    ],
  },
  {
    name: "the loss of a witness changes nothing",
    witnesses: ["node1"],
    ownsStore: true,
    configuration: serviceOn("node2") + serviceOn("node3", "web"),
    steps: [{ when: "kill node1; wait 30s", never: ["fence ", "start ", "stop ", "condemned"] }, GOES_ON],
  },
  {
    name: "two nodes without a witness fence nobody and start nothing when their link is cut",
    nodes: 2,
    ownsStore: true,
    configuration: BOTH_BUSY,
    steps: [
      { when: "node1 cannot reach node2; wait 40s", notYet: ["start "], never: ["fence "] },
      { when: "heal node1; wait 5s" },
      ALL_RUNS,
    ],
  },
  ...CUTS,
] satisfies Scenario[];
