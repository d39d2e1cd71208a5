// The resources that cannot work without Corosync, whose membership and messaging systole does not offer.
import type { Primitive } from "../../cib/configuration.ts";
import { agentName } from "../../cib/resources.ts";

const DLM = "the distributed lock manager (DLM)";

/** By an agent's type, or a unit's name. */
const DAEMONS = new Map([
  ["controld", DLM],
  ["dlm", DLM],
  ["dlm_controld", DLM],
  ["o2cb", "the cluster stack of OCFS2"],
  ["lvmlockd", "LVM's locking through DLM"],
  ["clvm", "clustered LVM"],
  ["clvmd", "clustered LVM"],
  ["cmirrord", "the mirror log of clustered LVM"],
]);

/** Parameters whose values give away a user of DLM. */
const USES = [
  { type: "Filesystem", name: "fstype", values: ["gfs2", "ocfs2"] },
  { type: "LVM-activate", name: "vg_access_mode", values: ["lvmlockd", "clvmd"] },
];

/** A clause that says why, if it does. */
export function whyNeedsCorosync({ agent, parameters }: Primitive): string | undefined {
  const daemon = DAEMONS.get(agent.type.replace(/\.service$/, ""));
  if (daemon !== undefined) return `${agentName(agent)} runs ${daemon}, which needs Corosync`;
  for (const { type, name, values } of USES) {
    const value = parameters.map((set) => set.values[name] ?? "").find((each) => values.includes(each));
    if (agent.type === type && value !== undefined) return `${name}=${value} locks through DLM, which needs Corosync`;
  }
  return undefined;
}
