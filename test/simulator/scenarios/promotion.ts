// Promotable clones and their notifications.
import type { Scenario } from "../scenario.ts";
import { PATIENT } from "./common.ts";

/** A `stateful` agent sets its own promotion scores; a `service` leaves that to the scenario. */
function database(type: "stateful" | "service", meta = ""): string {
  return `
    primitive db ocf:model:${type} op monitor interval=3s op monitor interval=2s role=Promoted
    clone dbs db meta promotable=true ${meta}
    primitive ip ocf:model:service op monitor interval=5s
    colocation ip-with inf: ip dbs:Promoted
    order ip-after Mandatory: dbs:promote ip:start`;
}

const BY_HAND = database("service");
const NOTIFIED = database("service", "notify=true");

const ON_NODE2 = {
  when: "db scores 10 on node2; db scores 5 on node3",
  expect: ["promote of db is done on node2", "start of ip is done on node2"],
};
const SWITCH_OVER = "db scores 100 on node3";
const ENDS_ON_NODE3 = { when: "wait 10s; settle; look at db; status", expect: ["promoted on [node3]", "ip on node3"] };

const FORGETTINGS = {
  "is wiped": "the store is wiped",
  "rolls back": "that replica is promoted",
  "rolls back as the controller dies": "that replica is promoted; kill node1",
};

export default [
  {
    name: "an agent's own score gets it promoted, and a better one elsewhere moves the role and what follows it",
    configuration: database("stateful"),
    steps: [
      { when: "the merit of node2 is 100; wait 5s; settle; look at db", expect: ["promoted on [node2]"] },
      {
        when: "the merit of node3 is 1000",
        expect: ["stop of ip is done", "demote of db is done on node2", "promote of db is done on node3", "start ip"],
        never: ["stop db"],
      },
    ],
  },
  ...Object.entries(FORGETTINGS).flatMap(([what, forgetting]) => [
    {
      name: `a promotion score that has changed is not lost when the store ${what}`,
      configuration: BY_HAND,
      sweep: 3,
      steps: [
        ON_NODE2,
        { when: `a replica falls behind; ${SWITCH_OVER}; wait #ms; ${forgetting}`, never: ["promote db on node2"] },
        ENDS_ON_NODE3,
      ],
    },
    {
      name: `a promotion score that was deleted is not revived when the store ${what}`,
      configuration: BY_HAND,
      steps: [
        ON_NODE2,
        { when: "a replica falls behind; db scores nothing on node2", expect: ["start of ip is done on node3"] },
        { when: forgetting, never: ["promote db", "demote db"] },
        ENDS_ON_NODE3,
      ],
    },
  ]),
  {
    name: "a promotion score outlives its daemon, but not a reboot",
    configuration: BY_HAND,
    steps: [
      ON_NODE2,
      { when: "crash node2; boot node2; wait 5s; settle", notYet: ["demote db", "promote db"] },
      { when: "kill node2", expect: ["promote of db is done on node3"] },
      { when: "boot node2", expect: ["start of db is done on node2"], never: ["promote db on node2"] },
      ENDS_ON_NODE3,
    ],
  },
  {
    name: "a lost node's role goes to another only after the fence, which the others are told as a demote and a stop",
    configuration: NOTIFIED,
    steps: [
      ON_NODE2,
      { when: "fences fail; pause node2; wait 20s", expect: ["fence of node2 fails"], notYet: ["promote db"] },
      {
        when: "fences work",
        expect: ["node2 is down", "post-demote to db on node3", "post-stop to db on node3", "promote db on node3"],
      },
      ENDS_ON_NODE3,
    ],
  },
  ...[
    { policy: "stop", expect: ["stop of ip is done", "demote of db is done", "stop of db is done"], notYet: [] },
    { policy: "demote", expect: ["stop of ip is done", "demote of db is done"], notYet: ["stop db"] },
    { policy: "fence", expect: ["demote of db is done", "stop of db is done"], notYet: [] },
    { policy: "freeze", expect: [], notYet: ["stop ", "demote "] },
    { policy: "ignore", expect: [], notYet: ["stop ", "demote "] },
  ].map(({ policy, expect, notYet }) => ({
    name: `under no-quorum-policy=${policy} a promoted node that is cut off has no successor until it is fenced`,
    configuration: `${BY_HAND}\nproperty no-quorum-policy=${policy}`,
    steps: [
      ON_NODE2,
      { when: "fences fail; cut off node2; wait 30s", expect, notYet: [...notYet, "promote db"] },
      { when: "fences work", expect: ["node2 is down", "promote db on node3"] },
      ENDS_ON_NODE3,
    ],
  })),
  {
    name: "a promotion waits for a slow demotion",
    configuration: BY_HAND,
    steps: [
      ON_NODE2,
      { when: `demote of db takes 3s; ${SWITCH_OVER}`, expect: ["demote of db is done", "promote db on node3"] },
    ],
  },
  {
    name: "a promotion waits for the stop that follows a failed demotion",
    configuration: BY_HAND,
    steps: [
      ON_NODE2,
      {
        when: `demote of db fails; stop of db takes 3s; ${SWITCH_OVER}`,
        expect: ["demote of db fails", "stop of db is done on node2", "promote db on node3"],
      },
    ],
  },
  {
    name: "a promotion that is in flight, or has failed, is undone before the next",
    configuration: BY_HAND,
    steps: [
      { when: "promote of db takes 3s; db scores 10 on node2", expect: ["promote db on node2"] },
      {
        when: `promote of db fails on node3; ${SWITCH_OVER}`,
        expect: ["demote of db is done on node2", "promote of db fails on node3"],
      },
      { when: "db scores nothing on node3", expect: ["demote of db is done on node3", "promote db on node2"] },
    ],
  },
  {
    name: "an instance that is promoted on a node in maintenance keeps a better one waiting",
    configuration: BY_HAND,
    steps: [
      ON_NODE2,
      { when: `node maintenance node2; wait 1s; ${SWITCH_OVER}; wait 10s`, never: ["promote db", "demote db"] },
    ],
  },
  {
    name: "a new controller promotes nothing while a member that its predecessor may have promoted is silent",
    configuration: `${BY_HAND + PATIENT}\nproperty stonith-timeout=4s`,
    nodes: 5,
    steps: [
      { when: "before node5's next run of promote, mute node5 and kill node1", never: ["promote db on node3"] },
      { when: "db scores 10 on node5", expect: ["the trap springs"] },
      { when: "db scores 5 on node3; wait 3s; node clearstate node1; wait 15s" },
      { when: "heal node5; wait 5s; settle; look at db", expect: ["promoted on [node5]"] },
    ],
  },
  ...Object.entries({ "a switch-over": BY_HAND, "its notifications": NOTIFIED }).map(([what, configuration]) => ({
    name: `a controller that dies before any one effect in the midst of ${what} leaves one instance promoted`,
    configuration,
    sweep: configuration === NOTIFIED ? 30 : 15,
    steps: [
      ON_NODE2,
      {
        when: `settle; demote of db takes 2s; before node1's effect number #, kill node1; ${SWITCH_OVER}`,
        expect: ["the trap springs"],
        never: ["promote db on node2", "stop db"],
      },
      ENDS_ON_NODE3,
    ],
  })),
  {
    name: "a new controller waits for a notification in flight, and announces the demotion before it orders it",
    configuration: NOTIFIED,
    steps: [
      ON_NODE2,
      { when: `settle; notify of db takes 8s on node3; ${SWITCH_OVER}`, expect: ["pre-demote to db on node3"] },
      { when: "agents work; crash node1; boot node1; wait 7s", expect: ["leads"], notYet: ["demote db"] },
      { when: "", expect: ["pre-demote to db", "demote db on node2", "post-demote to db", "promote db on node3"] },
    ],
  },
  {
    name: "what follows a promotion waits until every instance has been told of it",
    configuration: NOTIFIED,
    steps: [
      { when: "db scores 10 on node2", expect: ["promote db on node2"] },
      {
        when: "notify of db takes 5s on node3; wait 4s",
        expect: ["post-promote to db on node3"],
        notYet: ["start ip"],
      },
      { when: "", expect: ["start ip on node2"] },
    ],
  },
  {
    name: "a move that restarts the promoted instance is seen through, though its follower stops wishing for it",
    configuration: `${BY_HAND}
      primitive base ocf:model:service meta resource-stickiness=0
      primitive web ocf:model:service meta resource-stickiness=1000
      location base-home base 10: node3
      colocation web-with-db inf: web dbs:Promoted
      colocation web-with-base 100000: web base
      order web-after Mandatory: dbs:promote web:start
      order dbs-after Mandatory: base dbs`,
    steps: [{ when: "db scores 10 on node2; wait 10s; settle; look at db", expect: ["promoted on [node2]"] }],
  },
  {
    name: "such a move is seen through also if the follower has nowhere to go meanwhile, as no promotion score is left",
    configuration: `${database("stateful", "clone-max=1")}
      primitive base ocf:model:service meta resource-stickiness=0
      primitive web ocf:model:service meta resource-stickiness=1000
      location base-home base 10: node3
      location dbs-home dbs inf: node2
      colocation web-with-db inf: web dbs:Promoted
      colocation web-with-base 100000: web base
      order web-after Mandatory: dbs:promote web:start
      order dbs-after Mandatory: base dbs`,
    steps: [{ when: "wait 10s; settle; look at db; status", expect: ["promoted on [node2]", "base on node2"] }],
  },
  {
    name: "a notification that fails holds nothing up",
    configuration: NOTIFIED,
    steps: [ON_NODE2, { when: `notify of db fails; ${SWITCH_OVER}`, never: ["stop db"] }, ENDS_ON_NODE3],
  },
] satisfies Scenario[];
