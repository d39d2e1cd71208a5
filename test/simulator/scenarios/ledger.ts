// Edits, terms and the roll call.
import type { Scenario } from "../scenario.ts";
import { PATIENT, serviceOn } from "./common.ts";

const forgetting = (how: string, when: string): Scenario => ({
  name: `an acknowledged edit stays, and nothing restarts, when ${how}`,
  configuration: serviceOn("node2") + serviceOn("node3", "web"),
  steps: [
    { when: "a replica falls behind; resource stop web", expect: ['"stop web" is reached'] },
    {
      when: `${when}; wait 5s; status`,
      expect: ["status: db on node2", "status: web stopped"],
      never: ["start ", "stop db", "fence ", "leads"],
    },
    { when: "property x=1", expect: ["is acknowledged as version 3"] },
  ],
});

export default [
  forgetting("a stale copy is promoted", "that replica is promoted"),
  forgetting("the store is flushed", "the store is wiped"),
  forgetting("the primary restarts empty", "the store goes away; wait 300ms; the store is wiped; the store comes back"),
  {
    name: "of two candidates that draw the same number on two primaries, at most one commits",
    nodes: 5,
    configuration: serviceOn("node5") + PATIENT,
    sweep: 10,
    steps: [
      {
        when: "kill node1; before node2's next post of vote/node2, pause node2",
        expect: ["node2 stands for term 2", "the trap springs"],
      },
      {
        when: "before node3's next post of vote/node3, pause node3",
        expect: ["node3 stands for term 2", "the trap springs"],
      },
      { when: "a second primary serves node3 node4; resume node2 node3; wait #0ms", notYet: ["leads"] },
      {
        when: "the first primary serves everyone; property x=1",
        expect: ["leads", "acknowledged"],
        never: ["start db"],
      },
    ],
  },
  {
    name: "a member that has backed a new term stores no more writes of the old one",
    configuration: serviceOn("node3") + PATIENT,
    steps: [
      { when: "before node1's next post of ledger, pause node1; property x=1", expect: ["the trap springs"] },
      { when: "before node2's next post of ledger, pause node2", expect: ["the trap springs"] },
      { when: "resume node1; wait 100ms; resume node2", expect: ["node2 leads", "is acknowledged as version 2"] },
    ],
  },
  {
    name: "an edit that only a lone controller stored is never acknowledged",
    configuration: serviceOn("node2"),
    steps: [
      { when: "commands time out after 3s; kill node2 node3; resource stop db", expect: ['"stop db" times out'] },
      { when: "kill node1; the store is wiped; boot node2 node3; settle; status", expect: ["status: db on node"] },
      { when: "boot node1; settle; status", expect: ["status: db on node"], never: ["acknowledged"] },
    ],
  },
  {
    name: "a committed write of a newer term wins over more writes of an older one",
    configuration: serviceOn("node2") + "\nproperty stonith-enabled=false",
    steps: [
      {
        when: "commands time out after 1s; before node1's next post of ledger, cut off node1 and cut off the operator; property x=old",
      },
      { when: "", expect: ["node2 leads"] },
      {
        when: "kill node1 node2 node3; the store is wiped; wait 1s; reconnect everyone; boot node1 node3; settle",
        expect: ["node1 leads"],
      },
      { when: "commands time out after 30s; property x=new", expect: ["is acknowledged as version 2"] },
    ],
  },
  {
    name: "an uncommitted write that a new controller adopts stays, once it has been shown as done",
    nodes: 5,
    configuration: serviceOn("node5"),
    sweep: 16,
    steps: [
      { when: "fill the disk of node3 node4 node5; node3 node4 node5 cannot hear node1; resource stop db; wait 200ms" },
      { when: "kill node1; the store is wiped; free the disk of node3 node4 node5; wait 900ms" },
      { when: "before node2's effect number #, kill node2 and the store is wiped", expect: ["the trap springs"] },
      { when: "heal everyone", expect: ['"stop db" is reached'] },
      { when: "boot node1 node2; settle; status", expect: ["status: db stopped"], never: ["start db"] },
    ],
  },
  {
    name: "an edit whose answer is lost, and which is repeated to the next controller, is applied once",
    configuration: serviceOn("node2"),
    steps: [
      {
        when: "before node1's next answer, kill node1; property x=1",
        expect: ["node2 leads", "is acknowledged as version 2"],
      },
    ],
  },
  {
    name: "an edit whose first copy lands long after its repeat is applied once",
    configuration: serviceOn("node2"),
    steps: [
      { when: "mute the operator; wait 1ms; property x=0; reconnect the operator", expect: ["as version 2"] },
      { when: "delay the operator by up to 2s; garble the operator; property x=1", expect: ["as version 3"] },
      { when: "heal the operator; wait 10s; property x=2", expect: ["as version 4"] },
    ],
  },
  {
    name: "a refused request stays refused when its first copy lands late, under the next controller",
    configuration: `${serviceOn("node2")}\nlocation db-only db rule -inf: #uname eq node1`,
    steps: [
      { when: "node standby node3; settle; mute the operator; node drain node2; wait 1ms; reconnect the operator" },
      { when: "", expect: ["the drain of node2 is refused"] },
      { when: "node online node3; settle; crash node1; boot node1; settle", expect: ["leads"] },
      { when: "heal the operator; wait 5s; settle", never: ["the drain of node2 begins", "stop db"] },
    ],
  },
  {
    name: "a controller that pauses before any one effect, is replaced, and resumes, leaves one owner",
    configuration: serviceOn("node2") + serviceOn("node3", "web"),
    sweep: 36,
    steps: [
      {
        when: "fences fail; before node1's effect number #, pause node1; resource ban db node2; resource param web",
        expect: ["the trap springs", "node2 leads"],
      },
      {
        when: "wait 5s; resource start db; wait 2s; resume node1; wait 3s; fences work; settle",
        never: ["node1 leads"],
      },
      { when: "status", expect: ["status: db on node", "status: web on node3"] },
    ],
  },
  {
    name: "a controller that has been replaced does not carry out its old verdicts",
    nodes: 5,
    configuration: serviceOn("node5"),
    steps: [
      { when: "fences fail; cut off node5", expect: ["fence of node5 fails"] },
      { when: "pause node1", expect: ["node2 leads"] },
      { when: "heal node5", expect: ["node5 is up"] },
      { when: "resume node1; wait 60s; settle", never: ["by node1"] },
    ],
  },
  {
    name: "a cold start with a minority waits",
    configuration: serviceOn("node1"),
    steps: [
      { when: "kill node1 node2 node3; boot node1; wait 60s", notYet: ["start ", "fence ", "leads"] },
      { when: "boot node2 node3", expect: ["start db"] },
    ],
  },
  {
    name: "at a cold start the newest ledger wins, and a silent member that is up is fenced first",
    configuration: serviceOn("node3") + serviceOn("node2", "web"),
    steps: [
      { when: "cut off node1; wait 1500ms; resource stop web", expect: ['"stop web" is acknowledged'] },
      { when: "kill node1 node2; cut off node3; reconnect node1; the store is wiped; boot node1 node2" },
      { when: "", expect: ["node1 leads", "fence node3", "node3 is down", "start db"], never: ["start web"] },
    ],
  },
  {
    name: "a member whose disk is full casts no vote",
    configuration: serviceOn("node1"),
    steps: [
      { when: "fill the disk of node2 node3; property x=1; wait 10s", notYet: ["acknowledged"] },
      { when: "free the disk of node2", expect: ["acknowledged"] },
    ],
  },
  {
    name: "a member whose disk is wiped or corrupt cannot start, and the others go on without its vote",
    configuration: serviceOn("node3"),
    steps: [
      { when: "kill node3; ruin the disk of node3; boot node3", expect: ["node3 refuses to start", "start db"] },
      { when: "property x=1", expect: ["acknowledged"], never: ["node3 is up"] },
      { when: "kill node2; commands time out after 5s; property x=2", expect: ["times out"], notYet: ["acknowledged"] },
    ],
  },
  {
    name: "a daemon that cannot note its start on disk says nothing, so no two runs share a number",
    configuration: serviceOn("node3") + PATIENT,
    steps: [
      { when: "fill the disk of node3; crash node3; boot node3; wait 5s", notYet: ["node3 is up"] },
      { when: "crash node3; free the disk of node3; boot node3; settle", expect: ["node3 is up"], never: ["start db"] },
    ],
  },
  {
    name: "a controller whose main thread hangs is replaced",
    configuration: serviceOn("node1"),
    steps: [{ when: "hang node1", expect: ["node2 leads", "fence node1", "start db"] }],
  },
  {
    name: "a wall clock that steps an hour either way has no effect",
    configuration: serviceOn("node2"),
    steps: [
      { when: "step the clock of node1 node2 by 1h; wait 20s", never: ["start ", "stop ", "fence ", "leads"] },
      { when: "step the clock of node1 node3 by -2h; wait 20s; settle" },
    ],
  },
] satisfies Scenario[];
