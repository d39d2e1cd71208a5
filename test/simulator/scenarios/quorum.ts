// Heartbeats, silence and quorum.
import type { Scenario } from "../scenario.ts";
import { serviceOn } from "./common.ts";

const STACK = `
  primitive disk ocf:model:volume
  primitive db ocf:model:service op monitor interval=5s
  group stack disk db
  location home stack 100: node2`;

export default [
  {
    name: "a store that is away for 7 s restarts nothing and fences nobody, though nodes reconnect 0.9 s apart",
    configuration: serviceOn("node3"),
    sweep: 60,
    steps: [
      { when: "cut off node1 node2 node3; wait 7s", never: ["fence ", "condemned", "start ", "stop "] },
      { when: "reconnect node1 node2; wait 900ms; reconnect node3; wait 5s; settle" },
    ],
  },
  {
    name: "a store that is away for 40 s brings no-quorum-policy to bear, in order, and still no fence",
    configuration: STACK,
    steps: [
      {
        when: "the store goes away; wait 40s",
        expect: ["stop of db is done on node2: quorum was lost", "stop disk on node2"],
        never: ["fence "],
      },
      { when: "the store comes back", expect: ["start disk on node2", "start db on node2"] },
    ],
  },
  {
    name: "under no-quorum-policy=freeze a node keeps what it runs",
    configuration: serviceOn("node2") + "\nproperty no-quorum-policy=freeze",
    steps: [
      { when: "the store goes away; wait 40s; the store comes back; settle", never: ["stop ", "start ", "fence "] },
    ],
  },
  {
    name: "under no-quorum-policy=ignore a node keeps what it runs",
    configuration: serviceOn("node2") + "\nproperty no-quorum-policy=ignore",
    steps: [
      { when: "the store goes away; wait 40s; the store comes back; settle", never: ["stop ", "start ", "fence "] },
    ],
  },
  {
    name: "under no-quorum-policy=demote a node stops what has no role to fall back to",
    configuration: serviceOn("node2") + "\nproperty no-quorum-policy=demote",
    steps: [
      { when: "the store goes away", expect: ["stop of db is done on node2: quorum was lost"], never: ["fence "] },
    ],
  },
  ...["fence", "suicide"].map((policy) => ({
    name: `under no-quorum-policy=${policy} a node fences itself and no other, and only once`,
    configuration: serviceOn("node2") + `\nproperty no-quorum-policy=${policy} node-timeout=30s quorum-timeout=30s`,
    steps: [
      {
        when: "kill node1 node3",
        expect: ["fence node2 by node2", "node2 loses power"],
        never: ["fence node1", "fence node3"],
      },
      { when: "boot node2; wait 100s", never: ["fence node2"] },
      { when: "boot node1 node3", expect: ["start db"] },
    ],
  })),
  {
    name: "a node that cannot fence itself stops what it runs, and gives up trying once it has quorum again",
    configuration: serviceOn("node2") + "\nproperty no-quorum-policy=fence",
    steps: [
      { when: "fences fail; the store goes away", expect: ["fence node2 by node2", "stop of db is done"] },
      { when: "wait 10s; the store comes back; wait 2s" },
      { when: "fences work; wait 60s; settle", never: ["fence node"] },
    ],
  },
  {
    name: "a controller in the minority starts nothing and fences nobody, whatever the policy",
    configuration: serviceOn("node1") + serviceOn("node2", "web") + "\nproperty no-quorum-policy=ignore",
    steps: [
      {
        when: "fences fail; a second primary serves node1; wait 1s; db dies; wait 30s",
        notYet: ["start db", "by node1"],
      },
      { when: "the first primary serves node1; wait 5s; settle; status", expect: ["db on node", "web on node2"] },
    ],
  },
  {
    name: "a node without quorum takes no order",
    configuration: serviceOn("node2") + "\nproperty node-timeout=30s quorum-timeout=30s no-quorum-policy=freeze",
    steps: [
      { when: "resource stop db", expect: ['"stop db" is reached'] },
      { when: "fences fail; before node2's next fetch, pause node2; resource start db", expect: ["the trap springs"] },
      { when: "wait 1s; a second primary serves node2; wait 35s; resume node2; wait 10s", notYet: ["start db"] },
    ],
  },
  {
    name: "a start that was planned before a node stopped everything by itself is not carried out after",
    configuration: STACK + "\nproperty node-timeout=4s quorum-timeout=4s",
    steps: [
      { when: "resource stop db", expect: ['"stop db" is reached'] },
      { when: "before node1's next post of orders/node2, cut off node1 node2 node3; resource start db" },
      { when: "", expect: ["stop of disk is done on node2: quorum was lost"] },
      { when: "heal everyone" },
      { when: "", expect: ["start of disk is done"], notYet: ["start db"] },
    ],
  },
  {
    name: "a member that is heard, but never answers, is fenced in the end",
    configuration: serviceOn("node2"),
    steps: [{ when: "deafen node2; resource ban db node2", expect: ["it does not answer", "fence node2", "start db"] }],
  },
  {
    name: "a wait for the cluster to settle does not miss a node that has only just died",
    configuration: serviceOn("node2"),
    steps: [{ when: "kill node2; settle", expect: ["start of db is done", "settled"] }],
  },
] satisfies Scenario[];
