// Gathers the facts: from the cluster as far as it answers, and else from this machine's disk. It changes nothing.
import type { Configuration } from "../../cib/configuration.ts";
import { configurationAt } from "../../cib/moment.ts";
import { agentName, primitivesOf } from "../../cib/resources.ts";
import type { ClusterStatus } from "../../cib/status.ts";
import type { Checkup, CheckupReply } from "../../cluster/checkups.ts";
import type { Overview } from "../../cluster/overview.ts";
import type { Client } from "../client.ts";
import type { Deadline } from "../deadline.ts";
import { SystoleError } from "../errors.ts";
import { withAdoptedAlerts } from "../kept-alerts.ts";
import { lastKnownStatus } from "../last-known.ts";
import { lossesOf } from "../simulation/forecast.ts";
import { type Scene, sceneFrom } from "../simulation/scene.ts";
import { askNode, attempt } from "./asking.ts";
import type { Examination } from "./diagnosis.ts";
import { isLocalCluster, latestLedgerIn } from "./disk.ts";
import type { Facts } from "./facts.ts";

/** Throws only if not even a configuration can be found. */
export async function examine(client: Client, deadline: Deadline): Promise<Examination> {
  const { value: overview, why } = await attempt(deadline, (within) => client.status(within));
  return overview ? examineLive(client, overview, deadline) : examineDisk(client.dir, why);
}

/** `why` says why the cluster itself is not asked. */
export async function examineDisk(dir: string, why = ""): Promise<Examination> {
  const ledger = latestLedgerIn(dir);
  if (!ledger) throw new SystoleError("unreachable", `${why}.`);
  const { configuration } = await withAdoptedAlerts(ledger.edition);
  const scene = sceneWith(configuration, allOffline(ledger.members));
  const lacking = { overview: why, store: why, suspects: why, checkups: why, losses: why };
  return { facts: factsOf(dir, scene, ledger.members), lacking, unanswered: new Map() };
}

async function examineLive(client: Client, overview: Overview, deadline: Deadline): Promise<Examination> {
  const observed = overview.quorum
    ? await attempt(deadline, async (within) => sceneFrom(await client.observe(undefined, within)))
    : { why: "the cluster has no quorum" };
  const scene = observed.value ?? (await lastKnownScene(client, overview, deadline));
  const known = factsOf(client.dir, scene, overview.nodes);

  const question = checkupFor(known.configuration);
  const [store, suspects, replies] = await Promise.all([
    attempt(deadline, async () => (await client.storeStatus(overview)) ?? ("single" as const)),
    attempt(deadline, (within) => client.withAudit(within, (audit) => audit.readSuspects())),
    Promise.all(
      overview.nodes.map(async ({ name }) => ({
        name,
        ...(await askNode<CheckupReply>(client, name, question, deadline)),
      })),
    ),
  ]);
  return {
    facts: {
      ...known,
      overview,
      store: store.value,
      suspects: suspects.value,
      checkups: new Map(replies.flatMap(({ name, value }) => (value ? [[name, value]] : []))),
      losses: observed.value && lossesOf(observed.value),
    },
    lacking: { store: store.why, suspects: suspects.why, losses: observed.why },
    unanswered: new Map(replies.flatMap(({ name, why }) => (why === undefined ? [] : [[name, why]]))),
  };
}

async function lastKnownScene(client: Client, overview: Overview, deadline: Deadline): Promise<Scene> {
  const { value: edition, why } = await attempt(deadline, (within) => client.storedConfiguration(within));
  const { configuration } = edition ?? (await examineDisk(client.dir, why)).facts.scene;
  return sceneWith(configuration, lastKnownStatus(overview));
}

function checkupFor(configuration: Configuration): Checkup {
  const agents = new Map(primitivesOf(configuration).map(({ primitive: { agent } }) => [agentName(agent), agent]));
  const programs = new Set(configuration.alerts?.map(({ path }) => path).filter((path) => path.startsWith("/")));
  return { type: "checkup", agents: [...agents.values()], programs: [...programs] };
}

function factsOf(dir: string, scene: Scene, members: Facts["members"]): Facts {
  const { configuration } = configurationAt(scene.configuration, scene.now);
  return { configuration, scene, members, isLocal: isLocalCluster(dir) };
}

function sceneWith(configuration: Configuration, status: ClusterStatus): Scene {
  return { configuration, status, now: Date.now(), warnings: [] };
}

function allOffline(members: Facts["members"]): ClusterStatus {
  const blank = { state: "offline", leaving: false, fenceable: false, attributes: {}, instances: [] } as const;
  const nodes = members.filter(({ witness }) => !witness).map(({ name }) => ({ name, ...blank }));
  return { quorum: false, nodes, formerDependencies: [] };
}
