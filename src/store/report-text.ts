// A node has a record of every resource, and in a large cluster most say only "stopped". Those travel as lists of names.
import type { InstanceStatus } from "../cib/status.ts";
import type { Report } from "../cluster/messages.ts";
import { decodeIfSound, encode } from "./format.ts";

interface StoppedRun {
  readonly agent: string;
  readonly stopped: string[];
}

type PackedReport = Omit<Report, "instances"> & { readonly instances: readonly (InstanceStatus | StoppedRun)[] };

const NONE = [] as const;
const BARE_FIELDS = new Set(["resource", "agent", "role", "failures", "pending"]);

export function reportText(report: Report): string {
  const instances: (InstanceStatus | StoppedRun)[] = [];
  for (const instance of report.instances) {
    const last = instances.at(-1);
    if (!isMerelyStopped(instance)) instances.push(instance);
    else if (last && "stopped" in last && last.agent === instance.agent) last.stopped.push(instance.resource);
    else instances.push({ agent: instance.agent, stopped: [instance.resource] });
  }
  return encode({ ...report, instances });
}

/** Like `decodeIfSound`. */
export function decodeReport(text: string, where: string): Report | undefined {
  const packed = decodeIfSound(text, where) as PackedReport | undefined;
  if (!packed) return undefined;
  const instances: InstanceStatus[] = [];
  for (const entry of packed.instances) {
    if (!("stopped" in entry)) instances.push(entry);
    else for (const resource of entry.stopped) instances.push(merelyStopped(resource, entry.agent));
  }
  return { ...packed, instances };
}

function merelyStopped(resource: string, agent: string): InstanceStatus {
  return { resource, agent, role: "Stopped", failures: NONE, pending: NONE };
}

function isMerelyStopped(instance: InstanceStatus): boolean {
  if (instance.role !== "Stopped" || instance.failures.length > 0 || instance.pending.length > 0) return false;
  for (const field in instance) {
    if (instance[field as keyof InstanceStatus] !== undefined && !BARE_FIELDS.has(field)) return false;
  }
  return true;
}
