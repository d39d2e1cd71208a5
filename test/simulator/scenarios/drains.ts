// Cordons, drains and budgets. After "hold the budgets" the checker counts what runs at every stop.
import type { Scenario } from "../scenario.ts";
import { serviceOn } from "./common.ts";

function budget(limit: string, ids = "a,b"): string {
  return `\nbudget pair selector="systole/resource in (${ids})" '{${limit}}'`;
}

function onVolume(id: string): string {
  return `
    volume ${id} rbd=rbd/${id} size=1Gi
    claim ${id} size=1Gi volume=${id}${serviceOn("node2", id).replace("meta", `meta claims=${id}`)}`;
}

const ONE_AT_A_TIME = budget('"maxUnavailable": 1');
const TOGETHER = serviceOn("node2", "a") + serviceOn("node2", "b");
const APART = serviceOn("node2", "a") + serviceOn("node3", "b");
const VOLUMES = onVolume("a") + onVolume("b");
const SLOW = "start of a takes 2s; start of b takes 2s";
const DONE = "the drain of node2 is done";

const LOSSES = {
  "the controller": "kill node1",
  "the controller's daemon": "crash node1; boot node1",
  "the store": "the store is wiped",
  "the node that it drains": "kill node2",
};

export default [
  {
    name: "a cordoned node keeps what it runs, and gets nothing new",
    configuration: `${APART}\nlocation b-next b 50: node2`,
    steps: [
      { when: "node cordon node2; wait 2s; settle", notYet: ["stop a"] },
      { when: "a dies", expect: ["start a on node2"] },
      { when: "node standby node3", expect: ["start b on node1"], never: ["start b on node2"] },
    ],
  },
  {
    name: "a drain lets resources without volumes go side by side",
    configuration: TOGETHER,
    steps: [{ when: `${SLOW}; node drain node2`, expect: ["evicts", "evicts", "start of", "start of", DONE] }],
  },
  {
    name: "a drain lets go only as many as a budget allows",
    configuration: TOGETHER + ONE_AT_A_TIME,
    steps: [{ when: `hold the budgets; ${SLOW}; node drain node2`, expect: ["evicts", "start of", "evicts", DONE] }],
  },
  {
    name: "a budget holds across concurrent drains",
    configuration: APART + ONE_AT_A_TIME,
    sweep: 6,
    steps: [
      {
        when: `hold the budgets; ${SLOW}; node drain node2; wait #ms; node drain node3`,
        expect: ["evicts", "start of", "evicts", "start of"],
      },
      { when: "settle; status", expect: ["a on node1", "b on node1"] },
    ],
  },
  {
    name: "a budget that frees one place gives it to only one of two concurrent drains",
    nodes: 4,
    configuration: `${APART}${serviceOn("node4", "c")} ${budget('"maxUnavailable": 1', "a,b,c")}`,
    steps: [
      { when: "resource stop c; settle; node drain node2; node drain node3; wait 2s", notYet: ["evicts"] },
      { when: `hold the budgets; ${SLOW}; resource start c`, expect: ["evicts", "start of", "evicts", "start of"] },
    ],
  },
  {
    name: "a budget counts only what is healthy, and an eviction goes on once it allows",
    configuration: APART.replace(/interval=5s(?![^]*interval)/, "interval=5s on-fail=block") + ONE_AT_A_TIME,
    steps: [
      { when: "b dies", expect: ["monitor of b fails"] },
      { when: "wait 1s; node drain node2; wait 10s", expect: ["the drain of node2 begins"], notYet: ["evicts"] },
      { when: "resource cleanup b", expect: ["start of b is done", "node2 evicts a", DONE] },
    ],
  },
  {
    name: "a budget does not count what runs on a lost node",
    nodes: 5,
    configuration: APART + ONE_AT_A_TIME,
    steps: [
      { when: "fences fail; kill node3", expect: ["fence of node3 fails"] },
      { when: "node drain node2; wait 10s", notYet: ["evicts"] },
      { when: "fences work", expect: ["start of b is done", "node2 evicts a", DONE] },
    ],
  },
  {
    name: "a budget counts what an eviction would restart on another node",
    configuration: `${APART}${serviceOn("node2", "base")}\norder b-after Mandatory: base b${ONE_AT_A_TIME}`,
    steps: [{ when: `hold the budgets; ${SLOW}; node drain node2`, expect: [DONE] }],
  },
  {
    name: "a drain that a budget can never allow is refused, and moves nothing",
    configuration: TOGETHER + budget('"minAvailable": 2'),
    steps: [{ when: "node drain node2; wait 5s", expect: ["the drain of node2 is refused"], never: ["stop"] }],
  },
  {
    name: "force overrides a budget only after the timeout of the drain",
    configuration: APART + ONE_AT_A_TIME,
    steps: [
      { when: "start of b fails; b dies", expect: ["start of b fails"] },
      { when: "wait 2s; node drain node2 --timeout 10s --force; wait 9s", notYet: ["evicts"] },
      { when: "", expect: ["node2 evicts a", "start of a is done"] },
    ],
  },
  {
    name: "a drain moves resources with volumes one at a time, and is done when the last is healthy",
    configuration: VOLUMES,
    steps: [
      {
        when: `${SLOW}; node drain node2`,
        expect: ["stop a", "stop of volume_a.lock is done", "start of a is done", "stop b", "start of b is done", DONE],
      },
    ],
  },
  {
    name: "a drain whose release is stuck ends with the volume and its holder",
    configuration: VOLUMES,
    steps: [
      {
        when: "stop of volume_a.lock takes 50s; node drain node2 --timeout 10s",
        expect: [
          "stop volume_a.lock",
          "is timed-out: a waits for the release of the volume a, which node2 still holds",
        ],
        never: [DONE, "stop b"],
      },
    ],
  },
  {
    name: "a cancelled drain finishes the move that it has begun, and begins no other",
    configuration: VOLUMES,
    steps: [
      { when: `${SLOW}; node drain node2`, expect: ["start a"] },
      { when: "node drain node2 --cancel", expect: ["is cancelled", "start of a is done"], never: ["stop b"] },
      { when: "wait 5s; settle" },
    ],
  },
  {
    name: "a drain hands a promoted instance over to a replica",
    configuration: `
      primitive db ocf:model:service op monitor interval=3s op monitor interval=2s role=Promoted
      clone dbs db meta promotable=true`,
    steps: [
      { when: "db scores 10 on node2; db scores 5 on node3", expect: ["promote of db is done on node2"] },
      {
        when: "settle; promote of db takes 2s; node drain node2",
        expect: ["demote db on node2", "promote of db is done on node3", DONE],
      },
    ],
  },
  {
    name: "a drain migrates what can migrate",
    configuration: serviceOn("node2").replace("meta", "meta allow-migrate=true"),
    steps: [{ when: "node drain node2", expect: ["db migrates from node2", DONE], never: ["start db"] }],
  },
  {
    name: "a drain is not done while an abandoned migration may have brought something to its node",
    configuration: `${serviceOn("node3").replace("meta", "meta allow-migrate=true")}\nlocation db-next db 50: node2`,
    steps: [
      { when: "migrate_to of db takes 1s; stop of db takes 3s; node standby node3", expect: ["migrate_to db"] },
      { when: "resource ban db node2", expect: ["db migrates from node3 to node2", "stop db on node3"] },
      { when: "node drain node2", expect: ["stop of db is done on node2", DONE] },
    ],
  },
  {
    name: "a failed probe brings nothing to a cordoned node",
    configuration: `${serviceOn("node2")}\nclone dbs db`,
    steps: [
      { when: "node drain node2", expect: [DONE] },
      { when: "probe of db fails on node2; resource refresh db", expect: ["stop of db is done on node2"] },
      { when: "wait 2s" },
    ],
  },
  ...Object.entries(LOSSES).map(([what, loss]): Scenario => ({
    name: `a drain outlives the loss of ${what}`,
    configuration: VOLUMES + ONE_AT_A_TIME,
    sweep: 4,
    steps: [
      { when: "node drain node2", expect: ["the drain of node2 begins"] },
      { when: `wait #0ms; wait #0ms; wait #0ms; ${loss}`, expect: [DONE] },
    ],
  })),
] satisfies Scenario[];
