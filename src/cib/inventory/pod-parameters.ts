// A pod as its agent is told of it. The meta-data of ocf:systole:pod says how each parameter is spelled.
import { findItem, volumeOf } from "./lookup.ts";
import { keyOf } from "./names.ts";
import { hostPathOf, imageNameOf } from "./parts.ts";
import type { Inventory } from "./schema.ts";
import type { Values } from "./stand-in.ts";
import type { Claim, Volume } from "./storage-schema.ts";
import { type Environment, expand, expandNames } from "./variables.ts";
import type { Mount, Pod, PodVolume, Probe } from "./workload-schema.ts";

export const PARAMETER_ANNOTATION = "systole/param.";
const PULL_ANNOTATION = "systole/pull";

/** Linux takes no longer host name. */
const HOSTNAME_LENGTH = 63;

/** What only podman has a use for. */
export function containerParameters({ name, annotations, spec }: Pod): Values {
  const { container, hostNetwork } = spec;
  const published = container.ports.flatMap(({ hostPort, port, protocol }) =>
    hostPort ? `${hostPort}:${port}/${protocol.toLowerCase()}` : [],
  );
  const network = hostNetwork
    ? { network: "host" }
    : { hostname: name.slice(0, HOSTNAME_LENGTH), ports: published.join(" ") || undefined };
  return { image: container.image, pull: annotations[PULL_ANNOTATION], ...network };
}

/** Whichever agent runs the pod gets these. */
export function podParameters(inventory: Inventory, pod: Pod, environment: Environment): Values {
  const { container, graceSeconds } = pod.spec;
  const expanded = (words: readonly string[] = []): string[] => words.map((word) => expand(word, environment));
  return {
    pod_command: asList(expanded(container.command)),
    pod_args: asList(expanded(container.args)),
    pod_env: asList([...environment].map(([name, value]) => `${name}=${value}`)),
    pod_workdir: container.workingDir,
    pod_user: container.user,
    pod_grace: String(graceSeconds),
    pod_mounts: asList(container.mounts.map((mount) => rowOf(inventory, pod, mount)).filter((row) => row.length > 0)),
    ...probeParameters("pod_readiness", container.readiness, environment),
    ...probeParameters("pod_liveness", container.liveness, environment),
    pod_liveness_failures: container.liveness && String(container.liveness.failureThreshold),
  };
}

/** Their values may refer to the environment, and by `$(volume.NAME)` to a volume's path, or else to its image. */
export function annotatedParameters(inventory: Inventory, pod: Pod, environment: Environment): Values {
  const given = Object.entries(pod.annotations).filter(([name]) => name.startsWith(PARAMETER_ANNOTATION));
  if (given.length === 0) return {};
  const known = new Map(environment);
  for (const used of pod.spec.volumes) {
    const place = used.type === "hostPath" ? used.path : placeOf(bindingOf(inventory, pod, used));
    if (place !== undefined) known.set(`volume.${used.name}`, place);
  }
  return Object.fromEntries(
    given.map(([name, value]) => [name.slice(PARAMETER_ANNOTATION.length), expandNames(value, known)]),
  );
}

function asList(items: readonly unknown[]): string | undefined {
  return items.length === 0 ? undefined : JSON.stringify(items);
}

function probeParameters(name: string, probe: Probe | undefined, environment: Environment): Values {
  if (!probe) return {};
  const { check } = probe;
  const operands =
    check.type === "exec"
      ? check.command.map((word) => expand(word, environment))
      : [check.host ?? "", String(check.port), ...(check.type === "http" ? [check.path] : [])];
  return {
    [name]: asList([check.type, ...operands]),
    [`${name}_delay`]: String(probe.initialDelaySeconds),
    [`${name}_timeout`]: String(probe.timeoutSeconds),
  };
}

/** Empty while its claim is not bound, when the pod does not start, and for an image that is not mapped. */
function rowOf(inventory: Inventory, pod: Pod, mount: Mount): string[] {
  const used = pod.spec.volumes.find(({ name }) => name === mount.volume);
  const row = (kind: string, source: string, isReadOnly = false): string[] => [
    kind,
    source,
    mount.subPath ?? "",
    mount.path.replace(/^\/?/, "/"),
    isReadOnly || mount.readOnly ? "ro" : "rw",
  ];
  if (used?.type === "emptyDir") return row("empty", used.name);
  if (used?.type === "hostPath") return row("create", used.path);
  const binding = used && bindingOf(inventory, pod, used);
  const path = binding && hostPathOf(binding.volume, binding.claim);
  if (!binding || path === undefined) return [];
  const { claim, volume } = binding;
  const isMadeOnDemand = "create" in volume.source && volume.source.create && path === volume.source.path;
  const kind = volume.volumeMode === "Block" ? "device" : isMadeOnDemand ? "create" : "path";
  return row(kind, path, used.readOnly === true || claim.accessModes.every((mode) => mode === "ReadOnlyMany"));
}

interface Binding {
  readonly claim: Claim;
  readonly volume: Volume;
}

function bindingOf(inventory: Inventory, { namespace }: Pod, used: PodVolume): Binding | undefined {
  if (used.type !== "claim") return undefined;
  const claim = findItem(inventory, "claims", keyOf({ namespace, name: used.claim }));
  const volume = claim && volumeOf(inventory, claim);
  return volume && { claim, volume };
}

function placeOf(binding: Binding | undefined): string | undefined {
  if (!binding) return undefined;
  const { volume, claim } = binding;
  return hostPathOf(volume, claim) ?? (volume.source.type === "rbd" ? imageNameOf(volume.source) : undefined);
}
