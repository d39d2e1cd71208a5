// The classes of agents, and the names that each allows.
import type { Agent } from "./configuration.ts";

/** The machine's own services, which take no parameters and can only start, stop and tell whether they run. */
const SERVICE_CLASSES = ["lsb", "service", "systemd"];

export const AGENT_CLASSES: readonly string[] = ["ocf", "stonith", ...SERVICE_CLASSES];

/** A provider or a type becomes one part of a path, so it must not be able to leave its directory. */
const PLAIN_NAME = /^[A-Za-z0-9_][\w.+-]{0,127}$/;
/** systemctl would take a leading dash for an option, and `*`, `?` or `[` for a pattern. */
const UNIT_NAME = /^(?=.{1,255}$)[\w\\][\w.\\-]*(@[\w\\:@-][\w.\\:@-]*)?$/;
const ABSOLUTE_PATH = /^(\/[\w.+@-]+)+$/;

const EXTERNAL_PLUG_IN = /^(external|rhcs)\/\w[\w.+-]{0,127}$/;
const BUILT_IN_PLUG_INS = `apcmaster apcmastersnmp apcsmart baytech bladehpi cyclades drac3 fence_legacy ibmhmc ipmilan
  meatware null nw_rpc100s rcd_serial riloe rps10 ssh suicide wti_mpc wti_nps`.split(/\s+/);

/** Linux-HA's fence devices, such as `external/sbd`. They can be configured, but systole does not speak their protocol. */
export function isLinuxHaPlugIn({ class: agentClass, type }: Agent): boolean {
  return agentClass === "stonith" && (EXTERNAL_PLUG_IN.test(type) || BUILT_IN_PLUG_INS.includes(type));
}

export function isSystemService(agent: Pick<Agent, "class">): boolean {
  return SERVICE_CLASSES.includes(agent.class);
}

export function isUnitName(type: string): boolean {
  return UNIT_NAME.test(type);
}

/** How to mend the name of an agent of a known class. Undefined if it is good. */
export function faultInName(agent: Agent): string | undefined {
  const { provider, type } = agent;
  if ((agent.class === "ocf") !== (provider !== undefined)) {
    return agent.class === "ocf"
      ? "Write ocf:PROVIDER:TYPE."
      : `Only the class ocf has providers. Write ${agent.class}:TYPE.`;
  }
  if (isLinuxHaPlugIn(agent)) return undefined;
  switch (agent.class) {
    case "lsb":
      return PLAIN_NAME.test(type) || ABSOLUTE_PATH.test(type)
        ? undefined
        : "Give the name of an init script, or its absolute path.";
    case "systemd":
    case "service":
      return isUnitName(type) || (agent.class === "service" && (PLAIN_NAME.test(type) || ABSOLUTE_PATH.test(type)))
        ? undefined
        : "Give the name of one unit, such as nginx, postgresql@15-main or backup.timer.";
    default:
      return [provider, type].every((part) => part === undefined || PLAIN_NAME.test(part))
        ? undefined
        : "A provider and a type are plain file names, without a directory.";
  }
}
