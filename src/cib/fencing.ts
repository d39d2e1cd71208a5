import type { Configuration } from "./configuration.ts";
import type { FenceCall } from "./definition.ts";
import { FENCE_PARAMETERS, type OptionValues, readOptions } from "./options.ts";
import { memoiseWithin } from "./memoise.ts";
import { primitivesOf } from "./resources.ts";
import { clusterSettings, parametersOf, resourceSettings } from "./settings.ts";

/** The ways to fence a node, in the order to try them. A device that is told to stay stopped is not used. */
export const fenceCallsFor = memoiseWithin((configuration: Configuration, target: string): readonly FenceCall[] => {
  const { fenceAction, fenceTimeoutMs } = clusterSettings(configuration);
  return primitivesOf(configuration).flatMap(({ primitive, parents }) => {
    if (primitive.agent.class !== "stonith") return [];
    if (resourceSettings(configuration, primitive, parents).targetRole === "Stopped") return [];
    const parameters = parametersOf(primitive, parents);
    const device = readOptions(FENCE_PARAMETERS, new Map(Object.entries(parameters)));
    // Goes by the text, so that a map that does not read covers no node rather than all of them.
    const namesNodes = Boolean(parameters.pcmk_host_list) || Boolean(parameters.pcmk_host_map);
    const check = device.hostCheck ?? (namesNodes ? "static-list" : "none");
    if (check === "static-list" && !nodesOf(device).includes(target)) return [];
    return {
      device: { id: primitive.id, agent: primitive.agent, parameters },
      target,
      plug: device.hostMap.get(target) ?? target,
      action: fenceAction,
      timeoutMs: (fenceAction === "reboot" ? device.rebootTimeoutMs : device.offTimeoutMs) ?? fenceTimeoutMs,
    };
  });
});

function nodesOf({ hostList, hostMap }: OptionValues<typeof FENCE_PARAMETERS>): string[] {
  return [...hostList.split(/[\s,;]+/), ...hostMap.keys()];
}

/** Whether some device could fence this node. */
export function isCovered(configuration: Configuration, node: string): boolean {
  return fenceCallsFor(configuration, node).length > 0;
}
