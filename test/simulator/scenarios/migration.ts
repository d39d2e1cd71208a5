// Live migration, which can bring a service to a node that has run no agent for it.
import type { Scenario } from "../scenario.ts";

const MOBILE = `
  primitive vm ocf:model:service meta allow-migrate=true resource-stickiness=1000 op monitor interval=5s
  location home vm 100: node2
  location next vm 50: node5
  property node-timeout=8s quorum-timeout=8s`;

const SETS_OUT = { when: "migrate_to of vm takes 18s; resource ban vm node2", expect: ["migrate_to vm on node2"] };
const RUNS_ONCE = { when: "agents work; wait 30s; settle; status", expect: ["status: vm on node"] };

const QUEUED = [
  { when: "monitor of vm takes 15s on node2; wait 6s" },
  { when: "migrate_to of vm takes 1s; node standby node2; wait 1s", notYet: ["migrate_to vm"] },
];

/** What befalls the target while the service is on its way. */
const MISHAPS = {
  "nothing else happens": "",
  "the target's daemon has restarted": "crash node5; boot node5",
  "the target has been refreshed": "resource refresh vm",
  "the target has lost quorum": "the store goes away; wait 9s; the store comes back",
  "the target has been put in standby": "node standby node5",
  "the target has been asked to shut down": "shut down node5",
  "the target has been cut off and asked to shut down": "cut off node5; shut down node5; wait 6s; heal node5",
};

const OWNED_ONCE = Object.entries(MISHAPS).map(([what, mishap]) => ({
  name: `a service keeps one owner when its source and the controller die as it arrives, and ${what}`,
  configuration: MOBILE,
  nodes: 5,
  sweep: 1,
  steps: [
    SETS_OUT,
    { when: mishap, expect: ["vm migrates from node2 to node5"] },
    { when: "kill node1 node2; wait 1s; boot node1 node5" },
    RUNS_ONCE,
  ],
}));

export default [
  ...OWNED_ONCE,
  {
    name: "an instance of an anonymous clone migrates as one replica",
    configuration: `
      primitive vm ocf:model:service meta allow-migrate=true
      clone vms vm meta clone-max=1
      location home vms 100: node2`,
    sweep: 1,
    steps: [
      { when: "node standby node2", expect: ["migrate_to vm on node2", "migrate_from vm", "stop vm on node2"] },
      { when: "wait 2s", never: ["migrate_from vm", "start vm"] },
    ],
  },
  {
    name: "a service that is deleted on its way is stopped on the target, though its source dies as it arrives",
    configuration: MOBILE,
    nodes: 5,
    steps: [
      { ...SETS_OUT, when: "migrate_to of vm takes 18s; node standby node2" },
      { when: "configure delete vm", expect: ["vm migrates from node2 to node5"] },
      { when: "kill node2", expect: ["node2 is down", "stop of vm is done on node5", '"delete vm" is reached'] },
      { when: "settle" },
    ],
  },
  {
    name: "a service is started again if the node that it was sent to has left the cluster meanwhile",
    configuration: MOBILE.replace("node5", "node3").replace(" resource-stickiness=1000", ""),
    sweep: 1,
    steps: [
      { when: "migrate_from of vm takes 18s; node standby node2", expect: ["migrate_from vm on node3"] },
      { when: "property maintenance-mode=true; wait 1s; node online node2; kill node3", expect: ["node3 is down"] },
      { when: "cluster leave node3", expect: ["node3 is removed"] },
      { when: "property maintenance-mode=false", expect: ["stop vm on node2", "start vm on node2"] },
    ],
  },
  {
    name: "a service that has arrived is found with the parameters that it came with, though they have changed since",
    configuration: MOBILE.replace(" meta ", " params tag=v0 meta "),
    nodes: 5,
    sweep: 1,
    steps: [
      { ...SETS_OUT, when: "migrate_to of vm takes 18s; node standby node2" },
      { when: "resource param vm", expect: ['"change vm" is acknowledged', "vm migrates from node2 to node5"] },
      { when: "kill node2", expect: ["node2 is down", "stop vm on node5", "start vm on node5"] },
    ],
  },
  {
    name: "a service keeps one owner when the daemon of its source restarts while it is on its way",
    configuration: MOBILE,
    nodes: 5,
    sweep: 1,
    steps: [
      SETS_OUT,
      { when: "wait 1s; crash node2; boot node2; wait 1s; node standby node5", expect: ["vm migrates from node2"] },
      RUNS_ONCE,
    ],
  },
  {
    name: "a ban is not reported done while maintenance leaves a migration to that node unfinished",
    configuration: MOBILE,
    nodes: 5,
    sweep: 1,
    steps: [
      { ...SETS_OUT, when: "migrate_to of vm takes 18s; node standby node2" },
      { when: "property maintenance-mode=true; resource ban vm node5", expect: ['"ban vm from node5" is unreachable'] },
    ],
  },
  {
    name: "a target that reboots while a migration is queued looks for what arrives",
    configuration: MOBILE,
    nodes: 5,
    sweep: 1,
    steps: [
      ...QUEUED,
      { when: "kill node5; boot node5", expect: ["vm migrates from node2 to node5"] },
      { when: "kill node2; wait 1s; node standby node5" },
      RUNS_ONCE,
    ],
  },
  {
    name: "a target that reboots just before a migration sets out still awaits it",
    configuration: MOBILE,
    nodes: 5,
    sweep: 1,
    steps: [
      { when: "before node2's next run of migrate_to, kill node5 and deafen node5 and boot node5" },
      { when: "migrate_to of vm takes 2s; node standby node2", expect: ["migrate_to vm on node2"] },
      { when: "node standby node5", expect: ["vm migrates from node2 to node5"] },
      { when: "kill node1 node2; the store is wiped; heal node5; boot node1" },
      RUNS_ONCE,
    ],
  },
  {
    name: "a migration waits while its target cannot put the warning on its disk",
    configuration: MOBILE,
    nodes: 5,
    sweep: 1,
    steps: [
      { when: "fill the disk of node5; node standby node2; wait 4s", notYet: ["migrate_to vm"] },
      { when: "free the disk of node5", expect: ["vm migrates from node2 to node5"] },
    ],
  },
  {
    name: "a queued migration does not set out for a machine that has been fenced meanwhile",
    configuration: MOBILE,
    nodes: 5,
    sweep: 1,
    steps: [
      ...QUEUED,
      { when: "node fence node5", expect: ["node5 is down"] },
      { when: "cut off node5; boot node5; wait 20s", never: ["vm migrates from node2 to node5"] },
    ],
  },
  {
    name: "a migration waits for the stop of a failed instance on its target, which would lift the warning",
    configuration: `
      primitive vm ocf:model:service meta allow-migrate=true
      clone vms vm meta clone-max=1 notify=true
      location home vms 100: node2
      location next vms 50: node3`,
    sweep: 1,
    steps: [
      { when: "property maintenance-mode=true; wait 1s; probe of vm fails on node3; crash node3; boot node3; wait 2s" },
      { when: "agents work; node standby node2; wait 1s; migrate_to of vm takes 2s" },
      {
        when: "property maintenance-mode=false",
        expect: ["stop of vm is done on node3", "migrate_to vm on node2", "migrate_from vm on node3"],
      },
    ],
  },
  {
    name: "two instances of an anonymous clone do not migrate to one node",
    configuration: `
      primitive vm ocf:model:service meta allow-migrate=true
      clone vms vm meta clone-max=2
      location first vms 100: node1
      location second vms 100: node2`,
    sweep: 1,
    steps: [
      { when: "migrate_to of vm takes 10s; node standby node2", expect: ["migrate_to vm on node2"] },
      { when: "node online node2; node standby node1; wait 1s; settle" },
    ],
  },
] satisfies Scenario[];
