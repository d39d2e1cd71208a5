import { bootNode, failNode, failOperation, setTicket, standBy } from "./events.ts";
import type { Scene } from "./scene.ts";

export interface Suppositions {
  readonly nodeUp?: readonly string[];
  readonly nodeStandby?: readonly string[];
  readonly nodeFail?: readonly string[];
  readonly ticketGrant?: readonly string[];
  readonly ticketRevoke?: readonly string[];
  readonly opFail?: readonly string[];
}

/** Operations fail last, so that one can fail where the other suppositions send it. */
export function suppose(scene: Scene, supposed: Suppositions): Scene {
  const events: [readonly string[] | undefined, (scene: Scene, word: string) => Scene][] = [
    [supposed.nodeUp, bootNode],
    [supposed.nodeStandby, standBy],
    [supposed.nodeFail, failNode],
    [supposed.ticketGrant, (draft, name) => setTicket(draft, name, { granted: true })],
    [supposed.ticketRevoke, (draft, name) => setTicket(draft, name, { granted: false })],
    [supposed.opFail, failOperation],
  ];
  return events.reduce((draft, [words = [], apply]) => words.reduce(apply, draft), scene);
}
