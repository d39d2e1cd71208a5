// The ways to fence a node: which devices are asked for what, in which order.
import type { Configuration, Resource } from "./configuration.ts";
import type { FenceCall } from "./definition.ts";
import { levelsFor } from "./fencing-topology.ts";
import { memoise, memoiseWithin } from "./memoise.ts";
import { FENCE_PARAMETERS, type OptionValues, readOptions } from "./options.ts";
import { primitivesOf } from "./resources.ts";
import { clusterSettings, parametersOf, resourceSettings } from "./settings.ts";

/** One action of one device. */
export interface FenceStep {
  readonly call: FenceCall;
  /** How often the agent may be run, within the call's timeout. */
  readonly tries: number;
  readonly leastDelayMs: number;
  readonly mostDelayMs: number;
  /** How many actions the device can take at once. */
  readonly actionLimit: number;
}

/** A fencing level; or one device, for a node that has no levels. */
export interface FenceMethod {
  /** The node is off once all of these have succeeded. */
  readonly cuts: readonly FenceStep[];
  /** These then give it its power back. */
  readonly restores: readonly FenceStep[];
}

export interface FenceDevice {
  readonly definition: FenceCall["device"];
  readonly settings: OptionValues<typeof FENCE_PARAMETERS>;
  readonly hostCheck: "static-list" | "none" | NonNullable<FenceCall["hostCheck"]>["method"];
  readonly isStopped: boolean;
  readonly unfences: boolean;
}

export const fenceDevicesIn = memoise((configuration: Configuration): ReadonlyMap<string, FenceDevice> => {
  const devices = new Map<string, FenceDevice>();
  for (const { primitive, parents } of primitivesOf(configuration)) {
    if (primitive.agent.class !== "stonith") continue;
    const parameters = parametersOf(withoutRules(primitive), parents.map(withoutRules));
    const settings = readOptions(FENCE_PARAMETERS, new Map(Object.entries(parameters)));
    // Goes by the text, so that a map that does not read covers no node rather than all of them.
    const namesNodes = Boolean(parameters.pcmk_host_list) || Boolean(parameters.pcmk_host_map);
    devices.set(primitive.id, {
      definition: { id: primitive.id, agent: primitive.agent, parameters },
      settings,
      hostCheck: settings.hostCheck ?? (namesNodes ? "static-list" : "as-offered"),
      isStopped: resourceSettings(configuration, primitive, parents).targetRole === "Stopped",
      unfences: resourceSettings(configuration, primitive, parents).provides === "unfencing",
    });
  }
  return devices;
});

/** Any node may be the one to fence, at any time, so it must not matter which or when. */
function withoutRules<Kind extends Resource>(resource: Kind): Kind {
  return { ...resource, parameters: resource.parameters.filter(({ rule }) => !rule) };
}

/** As far as the configuration tells. A device without a list has the last word when it is used. */
export function mayReach({ hostCheck, settings }: FenceDevice, node: string): boolean {
  return hostCheck !== "static-list" || settings.hostMap.has(node) || settings.hostList.split(/[\s,;]+/).includes(node);
}

/** What a fence does to a node's power. */
export type Cut = "off" | "reboot";

/** In the order to try them. `asked` is an operator's choice in place of stonith-action. */
export function fenceMethodsFor(configuration: Configuration, target: string, asked?: Cut): readonly FenceMethod[] {
  return asked === undefined ? usualMethodsFor(configuration, target) : methodsFor(configuration, target, asked);
}

const usualMethodsFor = memoiseWithin((configuration: Configuration, target: string) =>
  methodsFor(configuration, target, clusterSettings(configuration).fenceAction),
);

/** A device that is told to stay stopped is not used, and nor is a level that needs it. */
function methodsFor(configuration: Configuration, target: string, cut: Cut): FenceMethod[] {
  const known = fenceDevicesIn(configuration);
  const levels = levelsFor(configuration, target);
  const candidates = levels.length > 0 ? levels : [...known.keys()].map((id) => ({ index: undefined, devices: [id] }));
  return candidates.flatMap(({ index, devices: ids }) => {
    const devices = ids.flatMap((id) => known.get(id) ?? []).filter((one) => !one.isStopped && mayReach(one, target));
    if (devices.length === 0 || devices.length < ids.length) return [];
    const steps = (action: FenceCall["action"], of = devices): FenceStep[] =>
      of.map((device) => stepOf(configuration, device, { target, action, level: index }));
    const isRebootUsual = clusterSettings(configuration).fenceAction === "reboot";
    // Rebooting the way to its storage would leave a frozen node with it. A site may rely on stonith-action for that.
    if (cut === "off" || (!isRebootUsual && devices.some(staysOff))) return { cuts: steps("off"), restores: [] };
    if (devices.length === 1) return { cuts: steps(cut), restores: [] };
    // A machine with two power feeds would not notice if they were rebooted one after the other.
    // Only stonith-action may switch them on again, as it is all that warns a later controller of a late `on`.
    const restored = isRebootUsual ? devices.filter((device) => !staysOff(device)) : [];
    return { cuts: steps("off"), restores: steps("on", restored) };
  });
}

/** The cluster unfences a node when it joins, and so has shown that it writes nothing on its own. */
function staysOff({ unfences, definition }: FenceDevice): boolean {
  return unfences || definition.parameters.pcmk_reboot_action === "off";
}

/** Every device that has to let this node in before it runs what requires unfencing. */
export const unfenceStepsFor = memoiseWithin((configuration: Configuration, target: string): readonly FenceStep[] =>
  [...fenceDevicesIn(configuration).values()]
    .filter((device) => device.unfences && !device.isStopped && mayReach(device, target))
    .map((device) => stepOf(configuration, device, { target, action: "on" })),
);

/** Whether some device could fence this node. */
export function isCovered(configuration: Configuration, node: string): boolean {
  return fenceMethodsFor(configuration, node).length > 0;
}

export function stepOf(
  configuration: Configuration,
  { definition, settings, hostCheck }: FenceDevice,
  aim: Pick<FenceCall, "target" | "action" | "level">,
): FenceStep {
  const { target, action } = aim;
  const { fenceTimeoutMs } = clusterSettings(configuration);
  const timeoutOf = (name: FenceCall["action"] | "list" | "status"): number =>
    settings[`${name}TimeoutMs`] ?? fenceTimeoutMs;
  const isCut = action !== "on";
  const call: FenceCall = {
    ...aim,
    device: definition,
    plug: settings.hostMap.get(target) ?? target,
    timeoutMs: timeoutOf(action),
    hostCheck:
      isCut && hostCheck !== "static-list" && hostCheck !== "none"
        ? { method: hostCheck, listTimeoutMs: timeoutOf("list"), statusTimeoutMs: timeoutOf("status") }
        : undefined,
  };
  const { delayBaseMs, delayMaxMs, actionLimit } = settings;
  const baseMs = typeof delayBaseMs === "number" ? delayBaseMs : (delayBaseMs.get(target) ?? 0);
  const mostDelayMs = isCut ? delayMaxMs || baseMs : 0;
  const tries = Math.max(1, settings[`${action}Tries`]);
  return { call, tries, leastDelayMs: Math.min(baseMs, mostDelayMs), mostDelayMs, actionLimit };
}
