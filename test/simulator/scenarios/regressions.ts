// Histories that once went wrong.
import type { Scenario } from "../scenario.ts";
import { NO_FENCING, PATIENT, serviceOn } from "./common.ts";

export default [
  {
    name: "a delete is not reported done while an unreported member may run it, though the others still know it",
    nodes: 5,
    configuration: serviceOn("node5") + PATIENT,
    steps: [
      { when: "property maintenance-mode=true; wait 1s; cut off node5; crash node1; the store is wiped; boot node1" },
      { when: "wait 4s; configure delete db; wait 10s", notYet: ['"delete db" is reached'] },
    ],
  },
  {
    name: "a controller that has to be fenced first sees to it that someone can follow it",
    configuration:
      serviceOn("node1") +
      `
      primitive power stonith:fence_model params pcmk_action_limit=2 pcmk_reboot_retries=1
      property stonith-timeout=10s`,
    steps: [
      { when: "stop of db fails on node1; fences cut after 60m and fail after 5s; node fence node2; node fence node3" },
      { when: "wait 1s; resource ban db node1; wait 1s; fences work", expect: ["node1 is down"] },
    ],
  },
  {
    name: "a stream of requests does not keep a fence from being launched",
    configuration: serviceOn("node2"),
    steps: [
      {
        when: "slow the disk of node1 node3; kill node2; requests pour in for 30s; wait 20s; status",
        expect: ["status: node2 offline"],
      },
    ],
  },
  {
    name: "a failed stop on a node that cannot be spared blocks that resource, and nothing else",
    configuration: serviceOn("node2") + serviceOn("node2", "web"),
    steps: [
      { when: "shut down node3", expect: ["exits"] },
      { when: "wait 2s; stop of db fails; resource stop db", expect: ['"stop db" is unreachable'], never: ["fence "] },
      { when: "web dies", expect: ["start web on node2"] },
    ],
  },
  {
    name: "a standby is not reported done while a start is in flight there",
    configuration: serviceOn("node2"),
    steps: [
      { when: "start of db takes 10s; resource param db", expect: ["start db on node2"] },
      { when: "node standby node2", expect: ["stop of db is done on node2", '"standby on for node2" is reached'] },
    ],
  },
  {
    name: "failure-timeout does not compare the clocks of two machines",
    configuration: serviceOn("node2") + "\nrsc_defaults failure-timeout=60s",
    steps: [
      {
        when: "step the clock of node2 by -1h; start of db fails on node2; resource param db",
        expect: ["start of db fails"],
      },
      { when: "wait 50s", expect: ["start of db is done"], notYet: ["start db on node2"] },
    ],
  },
  {
    name: "a failure still expires after a change of controller",
    configuration: serviceOn("node2") + "\nrsc_defaults failure-timeout=10s",
    steps: [
      { when: "wait 1s; db dies", expect: ["start of db is done"] },
      { when: "crash node1; boot node1; wait 5s; status", expect: ["db on node2, 1 failures"] },
      { when: "wait 10s; status", expect: ["db on node2, 0 failures"] },
    ],
  },
  {
    name: "a controller whose heartbeats get through, but not its writes, is replaced",
    nodes: 5,
    configuration: serviceOn("node3"),
    steps: [{ when: "break the main connection of node1; kill node3", expect: ["node2 leads", "start db"] }],
  },
  {
    name: "when a controller steps down, the others stand in turn and not all at once",
    nodes: 5,
    configuration: serviceOn("node3"),
    sweep: 10,
    steps: [{ when: "wait 5s; node fence node1", expect: ["node2 leads, in term 2", "fence node1 by node2"] }],
  },
  {
    name: "a shutdown ends even while an unfenced node blocks every plan",
    nodes: 5,
    configuration: serviceOn("node3"),
    steps: [
      { when: "fences fail; kill node1", expect: ["fence of node1 fails"] },
      { when: "shut down node3", expect: ["stop db on node3", "node3's daemon exits"] },
    ],
  },
  {
    name: "a start that fails while no daemon watches it is followed by a stop",
    configuration: serviceOn("node2"),
    steps: [
      {
        when: "wait 1s; crash node2; db dies; boot node2",
        expect: ["probe db on node2", "stop db on node2", "start db"],
      },
    ],
  },
  {
    name: "a failed stop that is ignored is not tried again without end",
    configuration: `primitive db ocf:model:service params tag=v0 op stop on-fail=ignore` + NO_FENCING,
    steps: [
      { when: "stop of db fails; resource param db", expect: ["stop of db fails"] },
      { when: "wait 10s; settle", never: ["stop db"] },
    ],
  },
  {
    name: "a daemon that crashes while it clears a node that was counted down goes on clearing",
    configuration: serviceOn("node3") + NO_FENCING + "\nlocation db-next db 50: node2",
    steps: [
      { when: "pause node3", expect: ["start of db is done on node2"] },
      { when: "stop of db takes 1s on node3; before node3's next run of stop, hang node3; resume node3; wait 1s" },
      { when: "crash node3; boot node3; wait 5s; settle", expect: ["node3 is up"], never: ["stop db on node2"] },
    ],
  },
  {
    name: "a member whose disk is full holds up no wait for long",
    configuration: serviceOn("node2"),
    steps: [
      { when: "fill the disk of node2; resource start db", expect: ['"start db" is reached'] },
      { when: "shut down node2", expect: ["node2's daemon exits"] },
    ],
  },
] satisfies Scenario[];
