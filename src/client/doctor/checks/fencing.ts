// Whether a node that is lost can be made harmless.
import { levelsFor } from "../../../cib/fencing-topology.ts";
import { type FenceDevice, fenceDevicesIn, fenceMethodsFor, mayReach } from "../../../cib/fencing.ts";
import { agentName } from "../../../cib/resources.ts";
import { clusterSettings } from "../../../cib/settings.ts";
import { wantedTerms } from "../../../cluster/watchdog-terms.ts";
import { type Concern, type Facts, type FactsWith, nameSome, type Verdicts, workersOf } from "../facts.ts";

/** It reaches every node of its cluster by design. */
const LOCAL_AGENT = "fence_local";

export function* noFencing({ configuration, members }: Facts): Verdicts {
  if (members.length === 1 || clusterSettings(configuration).fencingEnabled) return;
  const isSet = (name: string): boolean => configuration.properties.some(({ values }) => name in values);
  yield {
    severity: "error",
    subjects: [],
    message:
      "Fencing is off. A node that falls silent counts as down, so its resources may run twice and ruin their data.",
    advice:
      fenceDevicesIn(configuration).size === 0 ? "Give every node a fence device or a watchdog first." : undefined,
    commands: [`systole configure property ${isSet("fencing-enabled") ? "fencing" : "stonith"}-enabled=true`],
  };
}

export function* unfenceableNodes(facts: Facts): Verdicts {
  if (!needsFences(facts)) return;
  const alike = new Map<string, { obstacle: Obstacle; nodes: string[]; commands: Set<string> }>();
  for (const node of workersOf(facts)) {
    const obstacle = hasWatchdog(facts, node) ? undefined : obstacleTo(facts, node);
    if (!obstacle) continue;
    const group = alike.get(obstacle.why) ?? { obstacle, nodes: [], commands: new Set() };
    alike.set(obstacle.why, group);
    group.nodes.push(node);
    for (const command of obstacle.commands) group.commands.add(command);
  }
  for (const { obstacle, nodes, commands } of alike.values()) {
    const message = `Nothing can fence ${nameSome(nodes)}: ${obstacle.why}. If such a node is lost, its resources stay down until an operator vouches that it is off.`;
    yield { severity: "error", subjects: nodes, message, advice: obstacle.advice, commands: [...commands] };
  }
  const unlisted = [...fenceDevicesIn(facts.configuration).values()].filter(isAskedOnUse).map(idOf);
  if (unlisted.length === 0) return;
  const why =
    'a device without a host list is asked only when it is used. "stonith_admin --list-targets DEVICE" asks now';
  yield { what: `which nodes are in reach of ${nameSome(unlisted)}`, why };
}

export function* unarmedWatchdogs({ configuration, overview }: FactsWith<"overview">): Verdicts {
  const nodes = overview.nodes
    .filter(({ witness, watchdog, state }) => !witness && !watchdog && state !== "offline" && state !== "lost")
    .map(({ name }) => name)
    .filter((name) => wantedTerms(configuration, name));
  if (nodes.length === 0) return;
  yield {
    severity: "warning",
    subjects: nodes,
    message: `The watchdog of ${nameSome(nodes)} is configured but not armed, so it will not reset a node that hangs.`,
    advice: '"systole status" says why. Mend that, and run this on each such node.',
    commands: ["systole cluster restart"],
  };
}

function needsFences({ configuration, members }: Facts): boolean {
  return members.length > 1 && clusterSettings(configuration).fencingEnabled;
}

/** A node that is down arms its watchdog before it is admitted again. */
function hasWatchdog({ configuration, overview }: Facts, node: string): boolean {
  const seen = overview?.nodes.find(({ name }) => name === node);
  return seen && seen.state !== "offline" ? seen.watchdog === true : wantedTerms(configuration, node) !== undefined;
}

interface Obstacle extends Pick<Concern, "advice" | "commands"> {
  readonly why: string;
}

/** One way that works is enough. If none does, the first is the one to mend. */
function obstacleTo(facts: Facts, node: string): Obstacle | undefined {
  const obstacles = fenceMethodsFor(facts.configuration, node).map(({ cuts }) =>
    cuts.map(({ call: { device } }) => lackOfAgent(facts, device, node) ?? failureOf(facts, device.id)).find(Boolean),
  );
  return obstacles.includes(undefined) ? undefined : (obstacles[0] ?? lackOfDevice(facts, node));
}

/** The controller runs the agent, wherever the device is started. A lost node is not the controller. */
function lackOfAgent(facts: Facts, { id, agent }: FenceDevice["definition"], target: string): Obstacle | undefined {
  const others = workersOf(facts).filter((name) => name !== target);
  const isMissingOn = (name: string): boolean => facts.checkups?.get(name)?.agents[agentName(agent)] === "missing";
  if (others.length === 0 || !others.every(isMissingOn)) return undefined;
  return { why: `no other node has the agent of ${id}`, advice: `Install ${agent.type} on every node.`, commands: [] };
}

/** A device that has failed, and has not come to run anywhere since. */
function failureOf({ overview }: Facts, id: string): Obstacle | undefined {
  const { failures = [], instances = [] } = overview?.resources.find((resource) => resource.id === id) ?? {};
  const [failure] = failures;
  if (!failure || instances.some(({ failed }) => !failed)) return undefined;
  const why = `${id} has failed (${failure.exitReason ?? `exit code ${failure.rc}`})`;
  return { why, advice: "Mend the device first.", commands: [`systole resource cleanup ${id}`] };
}

/** It never advises to add a node to a host list: a device that cut another machine's power would confirm a false fence. */
function lackOfDevice({ configuration }: Facts, node: string): Obstacle {
  const devices = fenceDevicesIn(configuration);
  const reaching = [...devices.values()].filter((device) => mayReach(device, node));
  const levels = levelsFor(configuration, node);
  const ways =
    levels.length > 0
      ? levels.map((level) => level.devices.flatMap((id) => devices.get(id) ?? []))
      : reaching.map((device) => [device]);
  const stopped = ways.find((way) => way.every((device) => reaching.includes(device)))?.filter((one) => one.isStopped);
  if (stopped) {
    const ids = stopped.map(idOf);
    return {
      why: `target-role=Stopped is set on ${ids.join(", ")}`,
      commands: [`systole resource start ${ids.join(" ")}`],
    };
  }
  if (levels.length > 0) {
    return {
      why: "each of its fencing levels has a device that does not cover it",
      advice:
        "Name devices that can cut its power. A missing name in a pcmk_host_list or pcmk_host_map may be the cause.",
      commands: ["systole configure edit fencing_topology"],
    };
  }
  return {
    why: devices.size === 0 ? "there is no fence device" : "no pcmk_host_list or pcmk_host_map names it",
    advice: 'Fill in a device that can cut its power. "systole ra list stonith" lists the agents.',
    commands: [`systole configure primitive fence-${node} stonith:AGENT params pcmk_host_list=${node} PARAMETERS`],
  };
}

function isAskedOnUse({ definition, hostCheck, isStopped }: FenceDevice): boolean {
  return !isStopped && hostCheck !== "static-list" && hostCheck !== "none" && definition.agent.type !== LOCAL_AGENT;
}

function idOf({ definition }: FenceDevice): string {
  return definition.id;
}
