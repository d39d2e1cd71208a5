// Nodes that join and leave. The checker fails any history in which two majorities could each elect a controller.
import type { Scenario } from "../scenario.ts";
import { NO_FENCING, PATIENT, serviceOn } from "./common.ts";

const replacing = (how: string, when: string): Scenario => ({
  name: `a member whose disk is ${how} joins again under its name, and its volume is taken over`,
  configuration: serviceOn("node3", "db", "volume"),
  steps: [
    { when: `${when}; cluster join node3 --replace`, expect: ["node3 is down", "node3 is removed", "node3 is joined"] },
    { when: "settle; kill node1; property x=1", expect: ["acknowledged"] },
    { when: "settle; status", expect: ["status: node3 online", "status: db on node"] },
  ],
});

export default [
  {
    name: "a cluster of one grows to three, restarts nothing, and then outlives its founder",
    nodes: 1,
    ownsStore: true,
    configuration: serviceOn("node1"),
    steps: [
      { when: "cluster join node2; cluster join node3; wait 10s; settle", notYet: ["start db", "stop db", "fence "] },
      { when: "kill node1", expect: ["node2 leads", "node1 is down", "start db"] },
    ],
  },
  {
    name: "an applicant that never starts has no vote, and costs none",
    nodes: 1,
    configuration: serviceOn("node1"),
    steps: [
      { when: "cluster join node2", expect: ["node2 is enrolled"], never: ["node2 is joined"] },
      { when: "kill node2; wait 20s; property x=1", expect: ["acknowledged"] },
    ],
  },
  {
    name: "a name that a member has is refused",
    configuration: serviceOn("node2"),
    steps: [{ when: "cluster join node2", expect: ["node2 is refused: node2 is a member already"] }],
  },
  {
    name: "of two machines that ask for one name, the earlier is turned away",
    configuration: serviceOn("node2"),
    steps: [
      { when: "cluster join node4", expect: ["node4 is enrolled"] },
      { when: "cut off node4; cluster join node4", expect: ["node4 is enrolled", "node4 is up"] },
      { when: "heal old-node4", expect: ["exits, dismissed"], never: ["condemned"] },
      { when: "wait 10s; settle; status", expect: ["status: node4 online"] },
    ],
  },
  {
    name: "three members do not grow to five past one that is cut off and may run something",
    configuration: serviceOn("node3") + PATIENT,
    steps: [
      { when: "cut off node3; cluster join node4; cluster join node5; wait 20s", notYet: ["is joined"] },
      { when: "", expect: ["node3 is down", "is joined", "is joined"] },
      { when: "heal node3; boot node3; wait 5s; settle; status", expect: ["node3 online", "node5 online"] },
    ],
  },
  {
    name: "three members grow to five while one is cut off, and the controller dies at any one effect",
    configuration: serviceOn("node2"),
    sweep: 30,
    steps: [
      { when: "cut off node3", expect: ["node3 is down"] },
      { when: "cluster join node4; cluster join node5", expect: ["is enrolled", "is enrolled"] },
      { when: "pause node4 node5; boot node3; wait 1s; resume node4 node5" },
      { when: "before node1's effect number #, crash node1 and the store is wiped", expect: ["the trap springs"] },
      { when: "heal node3; a second primary serves node2 node3; boot node1; wait 10s" },
      { when: "the first primary serves everyone; wait 10s; boot node1 node2 node3 node4 node5; wait 5s; settle" },
      { when: "status", expect: ["status: node4", "status: db on node"] },
    ],
  },
  {
    name: "two applicants that are heard at the same moment are seated one after the other",
    configuration: serviceOn("node2") + PATIENT,
    steps: [
      { when: "cluster join node4; cluster join node5", expect: ["is enrolled", "is enrolled"] },
      { when: "pause node4 node5; wait 1s; pause node1; resume node4 node5; wait 300ms; resume node1" },
      { when: "break the main connection of node2 node3; wait 5s" },
      { when: "mend the main connection of node2 node3; wait 2s; settle; status", expect: ["node4 online"] },
    ],
  },
  {
    name: "of a join and a leave in rival terms, only one is built on",
    nodes: 4,
    configuration: serviceOn("node3") + NO_FENCING,
    sweep: 12,
    steps: [
      { when: "cluster join node5", expect: ["node5 is enrolled"] },
      { when: "before node1's next post of ledger, a second primary serves node1 node5", expect: ["the trap springs"] },
      { when: "", expect: ["node2 leads"] },
      {
        when: "cluster leave node4; wait #00ms; property x=1; wait #0ms; a second primary serves node1 node4 node5; wait 10s",
      },
      { when: "the first primary serves everyone; wait 10s; settle; property x=2", expect: ["acknowledged"] },
    ],
  },
  {
    name: "a member that leaves hands over its resources, and needs no fence",
    configuration: serviceOn("node3"),
    steps: [
      {
        when: "cluster leave node3",
        expect: ["stop db on node3", "node3 is down", "node3 is removed", "exits, dismissed"],
        never: ["fence "],
      },
      { when: "settle; status", expect: ["status: db on node"], never: ["status: node3"] },
    ],
  },
  {
    name: "a lost member is removed only once it is fenced",
    configuration: serviceOn("node3"),
    steps: [
      { when: "fences fail; cut off node3; cluster leave node3; wait 10s", notYet: ["is removed", "start db"] },
      { when: "fences work", expect: ["node3 is down", "node3 is removed"] },
      { when: "wait 60s; heal node3; boot node3", expect: ["exits, dismissed"], never: ["start db on node3"] },
    ],
  },
  {
    name: "a member that is leaving waits for maintenance to end, even if it shuts down meanwhile",
    configuration: serviceOn("node3") + serviceOn("node3", "web") + "\norder db-first db web",
    steps: [
      { when: "stop of web takes 3s; cluster leave node3", expect: ["stop web"], never: ["fence "] },
      { when: "property maintenance-mode=true; wait 90s", notYet: ["stop db", "node3 is away"] },
      { when: "shut down node3", expect: ["node3 is away"] },
      { when: "wait 1s; boot node3", expect: ["node3 is up"] },
      { when: "property maintenance-mode=false", expect: ["stop db on node3", "node3 is removed"] },
    ],
  },
  {
    name: "five members shrink to one, controller and primary first",
    nodes: 5,
    ownsStore: true,
    configuration: serviceOn("node1"),
    steps: [
      {
        when: "cluster leave node1; cluster leave node2; cluster leave node3; cluster leave node4",
        expect: ["dismissed", "dismissed", "dismissed", "dismissed"],
        never: ["fence "],
      },
      { when: "settle; cluster leave node5", expect: ["it is the only member"] },
      { when: "kill node5; boot node5", expect: ["start db on node5"] },
    ],
  },
  {
    name: "the last keeper takes the store when the primary's node and the controller leave at once",
    ownsStore: true,
    configuration: `${serviceOn("node3")}\nlocation power-home power 100: node3`,
    sweep: 8,
    steps: [
      { when: "crash node1", expect: ["node2 leads"] },
      { when: "boot node1; settle; cluster leave node1; cluster leave node2", expect: ["node1's daemon exits"] },
      {
        when: "",
        expect: ["node2's daemon exits, dismissed"],
        never: ["fence ", "stop db"],
      },
      { when: "settle" },
    ],
  },
  {
    name: "a member whose removal was written but never committed stays",
    configuration: serviceOn("node2") + PATIENT,
    steps: [
      { when: "cluster leave node3", expect: ["node3 is down"] },
      { when: "fill the disk of node2; wait 3s", notYet: ["dismissed"] },
      { when: "free the disk of node2", expect: ["dismissed"] },
    ],
  },
  {
    name: "a member may not leave if the others would have no quorum",
    configuration: serviceOn("node2"),
    steps: [{ when: "kill node3; settle; cluster leave node2", expect: ["the others would have no quorum"] }],
  },
  {
    name: "the last member is not let go by the write that removes the last but one",
    nodes: 2,
    configuration: serviceOn("node1"),
    sweep: 30,
    steps: [{ when: "cluster leave node2; wait #ms; cluster leave node1", expect: ["it is the only member"] }],
  },
  replacing("wiped or corrupt", "kill node3; ruin the disk of node3; boot node3"),
  replacing("full for good", "fill the disk of node3; kill node3; boot node3"),
  {
    name: "the old machine of a replaced name boots, disturbs nothing, and finds that it is dismissed",
    configuration: serviceOn("node3") + "\nlocation db-wants db inf: node3",
    sweep: 10,
    steps: [
      { when: "kill node3; cluster join node3 --replace", expect: ["node3 is joined", "start of db is done on node3"] },
      {
        when: "boot old-node3; wait #00ms; the store is wiped; wait 20s; settle",
        expect: ["exits, dismissed"],
        never: ["start db", "fence "],
      },
    ],
  },
  {
    name: "the old machine of a replaced name casts no vote for its successor",
    configuration: serviceOn("node1") + PATIENT,
    steps: [
      { when: "kill node3; cluster join node3 --replace", expect: ["node3 is joined", "node3 is up"] },
      { when: "wait 1s; kill node3; fill the disk of node2; crash node1; the store is wiped" },
      { when: "boot node1 old-node3; wait 20s", expect: ["node1 stands"], notYet: ["leads"] },
    ],
  },
  ...[true, false].map((ownsStore): Scenario => ({
    name: `a survivor founds the cluster again, on ${ownsStore ? "a new store" : "a store that holds later terms"}`,
    ownsStore: ownsStore || undefined,
    configuration: serviceOn("node2", "db", "volume"),
    steps: [
      { when: "kill node3; settle; crash node1; boot node1; settle; resource param db; wait 2s; settle" },
      { when: "kill node1 node2; boot node3; wait 30s", notYet: ["leads", "start db"] },
      { when: "refound the cluster on node3", expect: ["node3 leads", "start of db is done on node3"] },
      { when: "cluster join node1; cluster join node4; wait 10s; settle; property x=1", expect: ["acknowledged"] },
      { when: "somebody switches on node2", expect: ["node2's daemon exits, dismissed"], never: ["start db"] },
    ],
  })),
  {
    name: "a lock that a former member left is taken over though its name is now a witness's",
    nodes: 4,
    configuration: serviceOn("node4", "db", "volume"),
    steps: [
      { when: "kill node4; resource stop db", expect: ['"stop db" is reached'] },
      { when: "cluster leave node4", expect: ["node4 is removed"] },
      { when: "cluster join node4 --witness", expect: ["node4 is joined"] },
      { when: "resource start db", expect: ["takes db over from node4"] },
    ],
  },
  {
    name: "witnesses never come to be a majority",
    nodes: 2,
    configuration: serviceOn("node1"),
    steps: [
      { when: "cluster join node3 --witness; cluster join node4 --witness", expect: ["is joined", "is joined"] },
      { when: "cluster join node5 --witness", expect: ["node5 is refused"] },
      { when: "cluster leave node2", expect: ["witnesses would make a majority"] },
    ],
  },
] satisfies Scenario[];
