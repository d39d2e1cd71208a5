// Verdicts and fences.
import type { Scenario } from "../scenario.ts";
import { NO_FENCING, serviceOn } from "./common.ts";

const LEVELS = `
  primitive power stonith:fence_model
  primitive feed-a stonith:fence_model
  primitive feed-b stonith:fence_model
  fencing_topology pattern:node power feed-a,feed-b`;

const SLOW_FEEDS = `${serviceOn("node2")}
  primitive power stonith:fence_model
  primitive feed-a stonith:fence_model
  primitive feed-b stonith:fence_model params pcmk_delay_base=8s
  fencing_topology node1: power node2: feed-a,feed-b`;

const SWITCHED_ON_SLOWLY = [
  { when: "cut off node2", expect: ["through feed-b"] },
  { when: "fences cut after 1s and confirm after 18s", expect: ["node2 is down"] },
];

/** How the daemon that has launched an `on` comes to an end. */
const ENDINGS = {
  "has restarted": "crash node1; boot node1",
  "has been asked to shut down": "shut down node1",
  "has been asked to shut down, and is cut off": "shut down node1; wait 500ms; cut off node1",
};

const NOT_SWITCHED_ON_LATE = Object.entries(ENDINGS).map(([what, ending]) => ({
  name: `a node is not let back in while its feed is being switched on for a daemon that ${what}`,
  nodes: 5,
  sweep: 1,
  configuration: SLOW_FEEDS,
  steps: [
    ...SWITCHED_ON_SLOWLY,
    {
      when: `fences work; device power fails; ${ending}; heal node2; wait 1s; boot node2; wait 12s`,
      notYet: ["node1's daemon exits"],
    },
    { when: "cut off node2; wait 15s" },
    { when: "heal node1 node2; boot node1 node2", expect: ["node2 is up"] },
  ],
}));

export default [
  ...NOT_SWITCHED_ON_LATE,
  {
    name: "a lost node's resource starts elsewhere only after the fence is confirmed",
    configuration: serviceOn("node2"),
    steps: [
      { when: "fences fail; cut off node2", expect: ["fence node2", "fence of node2 fails"], notYet: ["start db"] },
      { when: "wait 1500ms; status", expect: ["db blocked: node2 is lost and not fenced"] },
      { when: "node clearstate node2", expect: ["node2 is down", "start db"] },
    ],
  },
  {
    name: "a lost node blocks only what it may run",
    configuration: serviceOn("node2") + serviceOn("node3", "web"),
    steps: [
      { when: "fences fail; cut off node2", expect: ["fence of node2 fails"] },
      { when: "web dies", expect: ["start web on node3"], never: ["start db"] },
    ],
  },
  {
    name: "a node that returns just before, during or after its verdict and its fence is never both up and counted down",
    configuration: serviceOn("node2"),
    sweep: 40,
    steps: [
      { when: "fences cut after 800ms and confirm after 1600ms; cut off node2; wait 2s; wait #00ms" },
      { when: "heal node2; wait 5s; boot node2; settle; status", expect: ["db on node"], never: ["a late fence"] },
    ],
  },
  {
    name: "the result of a first fence counts for nothing against a second verdict",
    nodes: 5,
    configuration: serviceOn("node5") + "\nlocation db-wants db inf: node5\nnode node1 attributes standby=on",
    steps: [
      { when: "fences cut after 100ms and confirm after 30s; cut off node5", expect: ["node5 loses power"] },
      { when: "fences fail; node2 cannot hear node1", expect: ["node2 leads"] },
      {
        when: "heal node2; wait 500ms; cut off node1; reconnect node5; boot node5",
        expect: ["start of db is done on node5"],
      },
      { when: "cut off node5", expect: ["node5 is condemned"], never: ["node5 is down", "start db"] },
      { when: "heal node1 node2", expect: ["fence of node5 is confirmed"] },
      { when: "wait 10s" },
    ],
  },
  {
    name: "when one fence device fails, the next is tried",
    configuration: serviceOn("node2") + "\nprimitive spare-power stonith:fence_model",
    steps: [
      {
        when: "device spare-power fails; kill node2",
        expect: ["fence of node2 fails", "node2 is down: power fenced it"],
      },
    ],
  },
  {
    name: "a machine with two power feeds is down only once both are off, and gets them back afterwards",
    configuration: serviceOn("node2") + LEVELS,
    steps: [
      { when: "device power fails; cut off node2", expect: ["through power", "through feed-a", "through feed-b"] },
      { when: "", expect: ["node2 loses power", "feed-a and feed-b fenced it"] },
      { when: "wait 5s; status", expect: ["status: db on node"] },
    ],
  },
  {
    name: "a level of which one device fails confirms nothing",
    configuration: serviceOn("node2") + LEVELS,
    steps: [
      {
        when: "device power fails; device feed-b fails; cut off node2; wait 14s; status",
        expect: ["through feed-a", "through feed-b", "db blocked"],
        never: ["node2 is down", "start db"],
      },
    ],
  },
  {
    name: "a node that comes back during the delay of its fence is spared",
    configuration: serviceOn("node2") + "\nprimitive power stonith:fence_model params pcmk_delay_base=5s",
    steps: [
      { when: "cut off node2", expect: ["node2 is condemned"], never: ["fence node2", "start db"] },
      { when: "wait 2s; heal node2; wait 20s", expect: ["node2 is up"] },
    ],
  },
  {
    name: "a node that comes back between the cuts of its two feeds is not counted down by the second",
    configuration: serviceOn("node2") + LEVELS.replace("feed-b stonith:fence_model", "$& params pcmk_delay_base=2s"),
    sweep: 30,
    steps: [
      { when: "fenced machines reboot; device power fails; cut off node2", expect: ["through feed-a"] },
      { when: "wait #00ms; heal node2; wait 10s; settle; status", expect: ["db on node"], never: ["a late fence"] },
    ],
  },
  {
    name: "a node is not let back in while a controller that is cut off may yet switch one of its feeds on",
    nodes: 5,
    sweep: 1,
    configuration: SLOW_FEEDS,
    steps: [
      ...SWITCHED_ON_SLOWLY,
      { when: "fences work; device power fails; cut off node1; heal node2; wait 1s; boot node2; wait 12s" },
      { when: "cut off node2; wait 15s" },
      { when: "heal node1 node2", expect: ["node2 is up"] },
    ],
  },
  {
    name: "an old term's fence that lands after the node has rejoined is an ordinary crash",
    configuration: serviceOn("node2"),
    steps: [
      { when: "fences cut after 15s and confirm after 16s; cut off node2", expect: ["fence node2"] },
      { when: "kill node1; boot node1; heal node2", expect: ["node2 is up"] },
      { when: "fences work", expect: ["a late fence hits node2", "fence node2", "node2 is down", "start db"] },
    ],
  },
  {
    name: "two nodes that cannot hear each other do not fence each other",
    configuration: serviceOn("node1") + serviceOn("node2", "web"),
    sweep: 20,
    steps: [
      { when: "fences cut after 3s and confirm after 4s; wait #00ms; node1 cannot hear node2; wait #00ms" },
      { when: "node2 cannot hear node1", expect: ["loses power"] },
      { when: "wait 60s; settle; status", expect: ["db on node", "web on node"], never: [" by node", "loses power"] },
    ],
  },
  {
    name: "a condemned member does not stand while its fence may be on the way",
    nodes: 5,
    configuration: serviceOn("node5"),
    steps: [
      { when: "fences cut after 5s and confirm after 6s; node fence node2", expect: ["fence node2 by node1"] },
      { when: "wait 100ms; kill node1", expect: ["node3 leads", "node2 is down"], never: ["node2 leads"] },
    ],
  },
  {
    name: "someone leads even if every survivor is condemned",
    configuration: serviceOn("node2") + "\nproperty stonith-timeout=10s",
    steps: [
      { when: "fences fail; cut off node2", expect: ["node2 is condemned"] },
      { when: "fences cut after 60m and fail after 9s; wait 1500ms" },
      { when: "reconnect node2; wait 1500ms; node fence node3", expect: ["node3 is condemned"] },
      { when: "kill node1; fences work", expect: ["leads"] },
      { when: "wait 20s; boot node1 node2 node3; settle" },
    ],
  },
  {
    name: "a controller whose own stop fails steps down, and is fenced",
    configuration: serviceOn("node1"),
    steps: [
      {
        when: "stop of db fails on node1; resource ban db node1",
        expect: [
          "node1 is condemned",
          "node2 leads",
          "fence node1 by node2",
          "start db",
          '"ban db from node1" is reached',
        ],
      },
    ],
  },
  {
    name: "a node whose stop failed, and which cannot be fenced, keeps that resource until it is cleaned up",
    configuration: serviceOn("node2"),
    steps: [
      { when: "fences fail; stop of db fails; resource ban db node2", expect: ['"ban db from node2" is unreachable'] },
      { when: "agents work; wait 5s; resource cleanup db", expect: ["stop of db is done", "start db"] },
    ],
  },
  {
    name: "a node that is down stays down, with its fence device dead, through a new term, a wipe and a cold start",
    configuration: serviceOn("node3"),
    steps: [
      { when: "kill node3", expect: ["node3 is down", "start of db is done"] },
      { when: "fences fail; crash node1; boot node1; settle", never: ["fence ", "node3 is up"] },
      { when: "the store is wiped; wait 5s; settle" },
      { when: "kill node1 node2; boot node1 node2", expect: ["start of db is done"] },
      { when: "settle" },
    ],
  },
  {
    name: "a clearstate that lands late does not count for the node's next life",
    configuration: serviceOn("node2") + "\nlocation db-wants db inf: node2",
    steps: [
      {
        when: "commands time out after 3s; fences fail; node clearstate node2; wait 1500ms; mute the operator; wait 3s",
      },
      { when: "boot node2", expect: ["start of db is done on node2"] },
      { when: "cut off node2; wait 1s; heal the operator; wait 10s", never: ["node2 is down"] },
    ],
  },
  {
    name: "a clean shutdown moves resources away, and needs no fence",
    configuration: serviceOn("node1"),
    steps: [
      { when: "shut down node1", expect: ["stop db on node1", "node1 is down", "exits"], never: ["fence "] },
      { when: "wait 10s; settle; status", expect: ["status: node1 offline", "status: db on node"] },
    ],
  },
  {
    name: "a clean shutdown in maintenance mode leaves the resource running, so the node is not counted down",
    configuration: serviceOn("node2"),
    steps: [
      {
        when: "property maintenance-mode=true; wait 1s; shut down node2",
        expect: ["node2 is away"],
        never: ["is down", "fence ", "stop db", "start db"],
      },
      { when: "wait 10s; crash node1; boot node1; settle; status", expect: ["node2 offline", "db on node2"] },
      { when: "boot node2; wait 5s; property maintenance-mode=false; wait 1s; settle", expect: ["node2 is up"] },
    ],
  },
  {
    name: "a node that is away is fenced once what it left running has to move",
    configuration: serviceOn("node2"),
    steps: [
      { when: "property maintenance-mode=true; wait 1s; shut down node2", expect: ["exits"] },
      { when: "property maintenance-mode=false", expect: ["fence node2", "node2 is down", "start db"] },
    ],
  },
  {
    name: "with fencing off, a node that thaws stops what was given away, and the new owner is not disturbed",
    configuration: serviceOn("node3") + NO_FENCING + "\nlocation db-next db 50: node2",
    steps: [
      { when: "pause node3", expect: ["node3 is down", "start of db is done on node2"] },
      { when: "resume node3", expect: ["stop db on node3", "node3 is up"], never: ["stop db on node2"] },
      { when: "settle" },
    ],
  },
] satisfies Scenario[];
