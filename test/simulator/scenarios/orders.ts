// Orders, reports and lanes.
import type { Scenario } from "../scenario.ts";
import { NO_FENCING, PATIENT, serviceOn } from "./common.ts";

export default [
  {
    name: "orders that are lost, doubled or swapped are carried out once each, in order",
    configuration: serviceOn("node2") + PATIENT,
    sweep: 10,
    steps: [
      { when: "garble node2; delay node2 by up to 600ms; resource stop db", expect: ['"stop db" is reached'] },
      { when: "resource start db", expect: ['"start db" is reached'] },
      { when: "resource stop db", expect: ['"stop db" is reached'] },
      { when: "wait 10s", never: ["start db"] },
    ],
  },
  {
    name: "an order that overtakes the configuration waits for it",
    configuration: serviceOn("node2"),
    sweep: 10,
    steps: [
      {
        when: "before node1's next post of edition, mute node1 and before node1's next post of orders/node2, reconnect node1",
      },
      { when: "wait #0ms; resource param db", expect: ["stop db on node2", "start of db is done"] },
      { when: "settle", never: ["stop db"] },
    ],
  },
  {
    name: "a store that rolls back to a report of stopped causes no second start, and ends no wait early",
    configuration: serviceOn("node2"),
    steps: [
      { when: "resource stop db", expect: ['"stop db" is reached'] },
      { when: "a replica falls behind; resource start db", expect: ['"start db" is reached'] },
      { when: "stop of db takes 3s; resource stop db", expect: ["acknowledged"], never: ["start db"] },
      { when: "that replica is promoted", expect: ["stop of db is done", '"stop db" is reached'] },
    ],
  },
  {
    name: "a node that boots after its fence, reads an old start and meets the old controller, starts nothing",
    nodes: 5,
    configuration: serviceOn("node5") + "\nproperty quorum-timeout=30s",
    steps: [
      { when: "resource stop db", expect: ['"stop db" is reached'] },
      {
        when: "before node5's next run of start, a replica falls behind and kill node5 and that replica serves node1 node5; resource start db",
        expect: ["the trap springs", "node2 leads"],
      },
      { when: "fences fail; node clearstate node5", expect: ["clearstate node5"], never: ["start db on node5"] },
      { when: "boot node5; wait 10s", expect: ["probe db on node5"], notYet: ["node1 loses power"] },
      { when: "the first primary serves node1", expect: ["start of db is done"] },
      { when: "wait 5s; the first primary serves node5; wait 2s; fences work; boot node5; settle" },
    ],
  },
  {
    name: "an order from before a verdict is not taken after the node is let back in",
    configuration: serviceOn("node2", "db", "volume") + NO_FENCING,
    steps: [
      { when: "resource stop db", expect: ['"stop db" is reached'] },
      { when: "before node1's next post of orders/node2, cut off node2; resource start db" },
      { when: "", expect: ["node2 is down", "start of db is done"] },
      { when: "node standby node2; wait 1s; reconnect node2; settle" },
      { when: "wait 5s; status", expect: ["status: db on node"], never: ["start db"] },
    ],
  },
  {
    name: "a start that is in flight at the roll call is reported, and not ordered again",
    configuration: serviceOn("node2"),
    steps: [
      { when: "start of db takes 10s; node standby node1; resource ban db node2", expect: ["start db on node3"] },
      { when: "crash node1; boot node1", expect: ["leads"], never: ["start db"] },
      { when: "settle; status", expect: ["status: db on node3"] },
    ],
  },
  {
    name: "a start that is queued at the roll call is reported, and not ordered again",
    configuration: `primitive db ocf:model:service meta target-role=Stopped op monitor interval=5s role=Stopped
      location db-home db 100: node3`,
    steps: [
      { when: "monitor of db takes 15s on node3; wait 6s; resource start db; wait 1s", notYet: ["start db"] },
      { when: "agents work; crash node1; boot node1", expect: ["leads", "start db on node3"] },
      { when: "wait 1s; settle", never: ["start db"] },
    ],
  },
  {
    name: "a start that the old controller ordered counts until its node has answered the new one",
    nodes: 5,
    configuration: serviceOn("node5") + PATIENT,
    steps: [
      { when: "resource stop db", expect: ['"stop db" is reached'] },
      {
        when: "before node5's next post of report/node5, cut off node5; resource start db",
        expect: ["start db on node5"],
      },
      { when: "crash node1; boot node1; node standby node5; wait 10s", notYet: ["start db"] },
      { when: "heal node5", expect: ["stop db on node5", "start db"] },
    ],
  },
  {
    name: "a daemon that restarts waits for the agent that outlived it, and adopts what that started",
    configuration: serviceOn("node2"),
    steps: [
      { when: "start of db takes 5s; resource param db", expect: ["start db on node2"] },
      {
        when: "crash node2; boot node2; settle; status",
        expect: ["node2 waits for the old agent of db", "probe db on node2", "status: db on node2, 0 failures"],
        never: ["start db", "stop db", "fence "],
      },
    ],
  },
  {
    name: "a daemon that dies during a start still stops that service with the parameters it was started with",
    configuration: serviceOn("node2") + PATIENT,
    steps: [
      { when: "start of db takes 1s; resource param db", expect: ["start db on node2"] },
      {
        when: "crash node2; resource param db; wait 2s; boot node2",
        expect: ["stop db on node2", "start db on node2"],
      },
    ],
  },
  {
    name: "a fail count is neither lost when the store forgets, nor revived by a rollback after a cleanup",
    configuration: serviceOn("node2"),
    steps: [
      { when: "wait 1s; db dies", expect: ["start of db is done"] },
      {
        when: "wait 1s; a replica falls behind; the store is wiped; wait 1s; status",
        expect: ["db on node2, 1 failures"],
      },
      { when: "crash node2; boot node2; settle; status", expect: ["db on node2, 1 failures"], never: ["start db"] },
      { when: "resource cleanup db; wait 1s; that replica is promoted; crash node1; boot node1; settle; status" },
      { when: "status", expect: ["db on node2, 0 failures"] },
    ],
  },
  {
    name: "a cleanup during a probe waits its turn, and restarts nothing",
    configuration: serviceOn("node2") + serviceOn("node3", "web") + "\norder db-first Mandatory: db web",
    sweep: 9,
    steps: [
      { when: "probe of db takes 2s; resource refresh db; wait #00ms; resource cleanup db; wait 1s; settle" },
      {
        when: "resource cleanup db; wait 1s; settle; status",
        expect: ["db on node2, 0 failures"],
        never: ["start", "stop "],
      },
    ],
  },
  {
    name: "a start that was noted on disk keeps its parameters, though they change and the daemon dies during it",
    configuration: serviceOn("node2"),
    steps: [
      { when: "start of db takes 3s; resource param db", expect: ["start db on node2"] },
      {
        when: "resource param db; wait 500ms; agents work; crash node2; boot node2",
        expect: ["stop db on node2", "start db on node2"],
      },
    ],
  },
  {
    name: "a delete is not reported done while a member that may run the resource has not reported",
    nodes: 5,
    configuration: serviceOn("node5") + PATIENT,
    steps: [
      { when: "cut off node5; crash node1; the store is wiped; boot node1; wait 4s; configure delete db; wait 10s" },
      { when: "heal node5", expect: ["stop db on node5", '"delete db" is reached'] },
    ],
  },
  {
    name: "a request whose client has given up is not carried out when a controller turns up",
    configuration: serviceOn("node2"),
    steps: [
      { when: "commands time out after 2s; pause node1 node2 node3; resource stop db", expect: ["times out"] },
      { when: "wait 5s; resume node1 node2 node3; wait 5s; settle", never: ["stop db"] },
    ],
  },
  {
    name: "under multiple-active=stop_only, a resource found running twice stays stopped",
    configuration: serviceOn("node2") + "\nrsc_defaults multiple-active=stop_only",
    steps: [
      {
        when: "somebody starts db on node3; resource refresh db",
        expect: ["stop of db is done", "stop of db is done"],
      },
      { when: "crash node1; boot node1; settle; status", expect: ["status: db stopped"], never: ["start db"] },
    ],
  },
] satisfies Scenario[];
