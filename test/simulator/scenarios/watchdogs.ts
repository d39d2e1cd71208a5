// Nodes that reset themselves. The checker fails any history that counts one as down before its reset.
import type { Scenario } from "../scenario.ts";
import { serviceOn, WATCHDOGS } from "./common.ts";

const configuration = serviceOn("node3") + WATCHDOGS;
const RESET_THEN_MOVE = ["node3's watchdog resets it", "node3 is down: its watchdog", "start db"];

/** Its heartbeats go out and the others' come in, but it never reads its verdict. */
const UNAWARE = "break the main connection of node3; node fence node3";
/** Its last feed with quorum is the one that the trap delays, by nearly as long as the device allows. */
const PAUSE_BEFORE_LAST_FEED = [
  { when: `wait #00ms; ${UNAWARE}`, expect: ["node3 is condemned"] },
  { when: "wait 13400ms; before node3's next feed, pause node3", expect: ["the trap springs"] },
];

export default [
  {
    name: "a node that is cut off is reset before it is counted down, whatever no-quorum-policy says",
    configuration,
    steps: [
      { when: "cut off node3", expect: RESET_THEN_MOVE, never: ["fence "] },
      { when: "heal node3; boot node3", expect: ["node3 arms its watchdog", "node3 is up"] },
    ],
  },
  {
    name: "a paused node is reset while it is paused",
    configuration,
    steps: [{ when: "pause node3", expect: RESET_THEN_MOVE }],
  },
  {
    name: "a node whose main thread hangs is reset",
    configuration,
    steps: [{ when: "hang node3", expect: RESET_THEN_MOVE }],
  },
  {
    name: "a healthy node that still reaches the store, and never learns of its verdict, gets no echo and is reset",
    configuration,
    steps: [{ when: UNAWARE, expect: RESET_THEN_MOVE }],
  },
  {
    name: "a node whose own vote commits its verdict stops feeding, though a member that knows nothing still echoes it",
    configuration,
    steps: [{ when: "break the main connection of node2; node fence node3", expect: ["node3's watchdog resets it"] }],
  },
  {
    name: "an echo that comes late, from a stale copy of the store, gives no more time",
    configuration,
    sweep: 14,
    steps: [
      { when: `deafen node3; wait 500ms; a replica falls behind; ${UNAWARE}`, expect: ["node3 is condemned"] },
      { when: "wait #s; that replica serves node3; reconnect node3", expect: RESET_THEN_MOVE },
    ],
  },
  {
    name: "a node that pauses between its check and its feed is reset in time",
    configuration,
    sweep: 10,
    steps: [...PAUSE_BEFORE_LAST_FEED, { when: "wait 3900ms; resume node3", expect: RESET_THEN_MOVE }],
  },
  {
    name: "a node that pauses before its last feed, and whose daemon then dies and so feeds it again, is reset in time",
    configuration,
    sweep: 10,
    steps: [
      ...PAUSE_BEFORE_LAST_FEED,
      { when: "wait 3900ms; resume node3; wait 4900ms; crash node3", expect: RESET_THEN_MOVE },
    ],
  },
  {
    name: "a node that does both, on a clock that runs 5% slower than the controller's, is reset in time",
    configuration: `${configuration} quorum-timeout=60s`,
    sweep: 10,
    steps: [
      { when: `the clock of node3 runs at 95%; wait #00ms; ${UNAWARE}`, expect: ["node3 is condemned"] },
      { when: "wait 61400ms; before node3's next feed, pause node3", expect: ["the trap springs"] },
      { when: "wait 4100ms; resume node3; wait 5200ms; crash node3", expect: RESET_THEN_MOVE },
    ],
  },
  {
    name: "a daemon that restarts again and again without quorum does not keep its machine alive",
    configuration,
    steps: [{ when: "cut off node3; restart node3 every 2s for 60s", expect: RESET_THEN_MOVE }],
  },
  {
    name: "a daemon that restarts in time takes the watchdog over, and nothing moves",
    configuration,
    steps: [{ when: "crash node3; wait 1s; boot node3; wait 60s; settle", never: ["resets", "start db", "stop db"] }],
  },
  {
    name: "a new controller waits for the watchdog afresh",
    nodes: 5,
    configuration,
    steps: [
      { when: UNAWARE, expect: ["node3 is condemned"] },
      { when: "wait 2s; crash node1; boot node1", expect: ["leads, in term 2", ...RESET_THEN_MOVE] },
    ],
  },
  {
    name: "shorter timeouts that are set during the wait do not shorten it",
    configuration,
    steps: [
      { when: UNAWARE, expect: ["node3 is condemned"] },
      { when: "property watchdog-timeout=1s; property quorum-timeout=4s", expect: RESET_THEN_MOVE },
    ],
  },
  {
    name: "longer timeouts do not lengthen the life of a node that armed with shorter ones, even once its daemon restarts",
    configuration,
    steps: [
      { when: "property watchdog-timeout=60s; property quorum-timeout=60s; wait 2s" },
      {
        when: "break the main connection of node3; crash node3; boot node3; wait 2s; node fence node3",
        expect: RESET_THEN_MOVE,
      },
    ],
  },
  {
    name: "a second verdict is waited out from its own start",
    configuration: `${configuration}\nprimitive spare ocf:model:service`,
    steps: [
      { when: "cut off node3", expect: ["node3 is condemned"] },
      { when: "heal node3", expect: ["node3 is up: it came back"] },
      { when: `wait 40s; ${UNAWARE}`, expect: RESET_THEN_MOVE },
    ],
  },
  {
    name: "a node that cannot arm its watchdog is not admitted until it can",
    configuration,
    steps: [
      { when: "shut down node3", expect: ["node3 disarms", "exits"], never: ["resets"] },
      { when: "the watchdog of node3 is missing; boot node3; wait 30s; settle", notYet: ["node3 is up"] },
      { when: "the watchdog of node3 is back", expect: ["node3 arms", "node3 is up"] },
    ],
  },
  {
    name: "a node that shuts down alone, and leaves something running, does not disarm",
    configuration,
    steps: [
      { when: "property maintenance-mode=true; wait 1s; cut off node3; shut down node3", expect: ["exits"] },
      { when: "", expect: ["node3's watchdog resets it", "node3 is down"], never: ["disarms"] },
    ],
  },
  {
    name: "a whole cluster shuts down, one node after another, with no reset",
    configuration,
    steps: [
      {
        when: "shut down node3; wait 5s; shut down node2; wait 5s; shut down node1; wait 90s",
        expect: ["node1 disarms"],
        never: ["resets"],
      },
    ],
  },
  {
    name: "a fence device that works ends the wait, and the watchdog serves when it does not",
    configuration: `${configuration}\nprimitive power stonith:fence_model`,
    steps: [
      { when: "cut off node3", expect: ["node3 is down: power fenced it"], notYet: ["resets"] },
      {
        when: "heal node3; boot node3; settle; fences fail; cut off node2",
        expect: ["fence of node2 fails", "node2 is down: its watchdog"],
      },
    ],
  },
  {
    name: "a condemned node leads and waits out its own watchdog, if only a witness is left beside it",
    witnesses: ["node2"],
    configuration: `${configuration} stonith-timeout=10s`,
    steps: [
      { when: "fenced machines reboot; node fence node3", expect: ["node3 is condemned"] },
      { when: "wait 100ms; kill node1", expect: ["node3 leads", "node3 is down", "node3 is up", "start db on node3"] },
    ],
  },
  {
    name: "the old machine of a replaced name lends no echo to a condemned node",
    configuration,
    steps: [
      { when: "kill node2; cluster join node2 --replace", expect: ["node2 is enrolled", "node2 is up"] },
      { when: `break the main connection of old-node2; boot old-node2; ${UNAWARE}`, expect: ["node3 is condemned"] },
      { when: "a second primary serves old-node2 node3", expect: RESET_THEN_MOVE },
    ],
  },
] satisfies Scenario[];
