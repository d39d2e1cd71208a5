// Whether the cluster can spare a machine.
import { fenceDevicesIn } from "../../../cib/fencing.ts";
import { DAY_MS, formatDate } from "../../../cib/values.ts";
import { majorityOf } from "../../../cluster/ledger.ts";
import { groupBy } from "../../../scheduler/group-by.ts";
import { type Facts, type FactsWith, nameSome, type Verdicts } from "../facts.ts";

/** Fewer cannot lose one and still have a copy to spare. */
const ENOUGH_COPIES = 3;
/** A daemon renews its own certificate much earlier, so by then that has failed for months. */
const CERTIFICATE_NOTICE_MS = 90 * DAY_MS;

export function* silentCluster({ overview, isLocal }: Facts): Verdicts {
  if (overview) return;
  yield {
    severity: "error",
    subjects: [],
    message: "The cluster does not answer, so it may be recovering nothing. The configuration was read from disk.",
    advice: isLocal ? undefined : "Run this on each node that is down.",
    commands: [isLocal ? "systole local up" : "systole cluster start"],
  };
}

export function* absentNodes({ overview, isLocal }: FactsWith<"overview">): Verdicts {
  const { nodes, quorum } = overview;
  const subjects = nodes.filter(({ state }) => state === "offline" || state === "lost").map(({ name }) => name);
  if (subjects.length === 0 && quorum) return;
  const spare = nodes.length - subjects.length - majorityOf(nodes.length);
  const risk = spare > 0 ? `The cluster can lose only ${spare} more.` : "The loss of one more node ends quorum.";
  const outcome = quorum ? risk : "The cluster has no quorum, so it recovers nothing.";
  yield {
    severity: quorum && spare > 0 ? "warning" : "error",
    subjects,
    message: subjects.length > 0 ? `Down: ${nameSome(subjects)}. ${outcome}` : outcome,
    advice: isLocal ? undefined : "Run this on each node that is down.",
    commands: isLocal ? subjects.map((name) => `systole local boot ${name}`) : ["systole cluster start"],
  };
}

export function* voters({ members, isLocal }: Facts): Verdicts {
  const count = members.length;
  if (count === 1) {
    yield {
      severity: "note",
      subjects: [],
      message: "This is a cluster of one, so nothing can fail over.",
      commands: [],
    };
  }
  if (count % 2 === 1) return;
  const message =
    count === 2
      ? "With two voters, the loss of either ends quorum, so nothing fails over."
      : `${count} voters outlast no more losses than ${count - 1} do, and an even split leaves neither half with quorum.`;
  const remedy = isLocal
    ? { advice: 'A local cluster keeps its size. Make the next one with "systole local up --witness".', commands: [] }
    : {
        advice: "Run the first on a member, and the second on one more machine.",
        commands: ["systole cluster token", "systole cluster join TOKEN --witness"],
      };
  yield { severity: count === 2 ? "error" : "note", subjects: [], message, ...remedy };
}

export function* storeCopies({ store, members }: FactsWith<"store">): Verdicts {
  if (members.length === 1) return;
  const outcome = "the nodes cannot hear each other, and lose quorum";
  if (store === "single") {
    const message = `The store is a single server. While it is away ${outcome}.`;
    const advice = 'Put it in a Sentinel set of three, and give each daemon "--store redis+sentinel://…".';
    yield { severity: "warning", subjects: [], message, advice, commands: [] };
    return;
  }
  const { followers, copies } = store;
  const [present, wanted] = [followers + 1, copies ?? ENOUGH_COPIES];
  if (present >= wanted) return;
  yield {
    severity: present === 1 ? "error" : "warning",
    subjects: [],
    message: `Only ${present} of ${wanted} copies of the store ${present === 1 ? "is" : "are"} up to date. If none is left, ${outcome}.`,
    advice:
      copies === undefined
        ? "Add replicas to your Sentinel set."
        : "Bring back the nodes that are down. On one that is up, redis/redis.log says why its copy lags.",
    commands: [],
  };
}

export function* costlyLosses({ losses, configuration, members }: FactsWith<"losses">): Verdicts {
  if (members.length === 1) return;
  // A device is used whether or not it runs.
  const devices = fenceDevicesIn(configuration);
  const costly = losses
    .map((loss) => ({ ...loss, down: loss.down.filter(({ id }) => !devices.has(id)) }))
    .filter(({ down }) => down.length > 0);
  for (const alike of groupBy(costly, ({ node, quorum }) => quorum && node).values()) {
    const down = alike.flatMap((loss) => loss.down);
    const names = new Set(down.map(({ id, role }) => (role === "Promoted" ? `the promoted role of ${id}` : id)));
    const [[first], [example]] = [alike, down];
    if (!first || !example) continue;
    const why = first.quorum ? `${example.id}: ${example.reason ?? "it has nowhere to go"}` : "no quorum";
    const nodes = alike.map((loss) => loss.node);
    yield {
      severity: "warning",
      subjects: [...nodes, ...new Set(down.map((each) => each.id))],
      message: `The loss of ${nodes.join(" or ")} leaves ${nameSome([...names])} down (${why}).`,
      advice: `"systole simulate --node-fail ${first.node}" shows all that stands in the way.`,
      commands: [],
    };
  }
}

export function* mixedReleases({ overview }: FactsWith<"overview">): Verdicts {
  const known = overview.nodes.filter(({ release, state }) => release !== undefined && state !== "offline");
  const byRelease = [...groupBy(known, ({ release = "" }) => release)];
  if (byRelease.length < 2) return;
  const listed = byRelease.map(([release, nodes]) => `${release} on ${nameSome(nodes.map(({ name }) => name))}`);
  yield {
    severity: "warning",
    subjects: known.map(({ name }) => name),
    message: `The nodes run different releases (${listed.join("; ")}). What the cluster can do depends on which is the controller.`,
    advice: "Install the newest on each node that lacks it, and run this there.",
    commands: ["systole cluster restart"],
  };
}

export function* endingCertificates({ checkups, scene }: FactsWith<"checkups">): Verdicts {
  const ends = [...checkups].map(([node, { certifiedUntil = Infinity }]) => ({ node, certifiedUntil }));
  const ending = ends.filter(({ certifiedUntil }) => certifiedUntil - scene.now < CERTIFICATE_NOTICE_MS);
  if (ending.length === 0) return;
  const subjects = ending.map(({ node }) => node);
  const first = formatDate(Math.min(...ending.map(({ certifiedUntil }) => certifiedUntil)));
  yield {
    severity: "warning",
    subjects,
    message: `A certificate of ${nameSome(subjects)} has not been renewed. From ${first} on, the store will not let such a node in.`,
    advice: "Its log says why. Mend that, and run this there.",
    commands: ["systole cluster restart"],
  };
}
