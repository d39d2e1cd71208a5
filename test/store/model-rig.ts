import { Clock } from "../simulator/clock.ts";
import { Network, type Link } from "../simulator/network.ts";
import { Random } from "../simulator/random.ts";
import { UNANSWERED, type Peer, type Reply, type Rig } from "./rig.ts";

/** Longer than any timeout, so that it is the link that gives up. */
const PATIENCE_MS = 10_000;

export function modelRig(): Rig {
  const clock = new Clock();
  const network = new Network({ clock, random: new Random(1), happen: () => undefined });
  const [a, b, client] = ["a", "b", "client"].map((name) => network.link(name));
  return {
    a: peerOn(a, clock),
    b: peerOn(b, clock),
    async ask(request) {
      let outcome;
      client.call((store) => store.submit(request));
      client.call(
        (store) => store.readAnswer(request.id),
        (answer) => (outcome = answer),
      );
      return outcome;
    },
    wait: async (ms) => void clock.run(ms),
    stepClock: async (ms) => void (network.clockStepMs += ms),
    stall(ms) {
      network.frozen = [];
      clock.after(ms, () => network.thaw());
    },
    isStalled: () => network.frozen !== undefined,
    flush: async () => network.wipe(),
    restartEmpty: async () => network.restartEmpty(),
    cutReplica: async () => network.snapshot(),
    promoteReplica: async () => network.rollBack(),
    split: async () => network.split([a]),
    rejoin: async () => network.rejoin(),
    close: async () => undefined,
  };
}

function peerOn(link: Link, clock: Clock): Peer {
  const pushes = [];
  link.onPush = (push) => pushes.push(push);

  async function replyTo<T>(send: (onReply: (reply: T) => void) => void): Reply<T> {
    let reply: T | typeof UNANSWERED = UNANSWERED;
    send((value) => (reply = value));
    clock.run(PATIENCE_MS, () => reply !== UNANSWERED);
    return reply;
  }

  return {
    pushes,
    post: (notice) => replyTo((onReply) => link.call((store) => store.post(notice), onReply)),
    fetch: (slots) => replyTo((onReply) => link.call((store) => store.fetch(slots), onReply)),
    beat: (heartbeat) => replyTo((onReply) => link.beat(heartbeat, onReply)),
    collect: () => replyTo((onReply) => link.call((store) => store.collect(), onReply)),
    answer: (answer) => replyTo((onReply) => link.call((store) => store.answer(answer), onReply)),
    cut: () => void Object.assign(link, { sends: false, receives: false }),
    async heal() {
      link.heal();
      clock.run(PATIENCE_MS);
    },
  };
}
