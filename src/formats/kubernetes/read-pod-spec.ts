// The spec of a pod, or of a set's template.
import type * as z from "zod";
import { readQuantity } from "../../cib/inventory/quantity.ts";
import type { Mount, PodSpec, PodVolume } from "../../cib/inventory/workload-schema.ts";
import { ANNOTATIONS } from "./annotations.ts";
import type { Field } from "./field.ts";
import { noteReference, readContainer } from "./read-container.ts";
import type { Annotations } from "./read-metadata.ts";
import { readAffinities } from "./read-selectors.ts";

export function readPodSpec(spec: Field, annotations: Annotations): z.input<typeof PodSpec> {
  const lacks = new Set(annotations.take(ANNOTATIONS.lacks)?.text().split("\n"));
  const containers = spec.get("containers");
  const [first = containers.missing("A pod needs a container."), ...others] = containers.list();
  const initial = spec.get("initContainers").list();
  for (const each of initial) lacks.add(`the init container ${nameAlone(each)}`);
  for (const each of others) lacks.add(`the further container ${nameAlone(each)}`);
  for (const each of spec.get("schedulingGates").list()) lacks.add(`the scheduling gate ${nameAlone(each)}`);
  for (const each of spec.get("resourceClaims").list()) lacks.add(`the resource claim ${nameAlone(each)}`);
  const restartPolicy = spec.get("restartPolicy");
  if (restartPolicy.filled?.choice(["Always", "OnFailure", "Never"]) !== "Always") restartPolicy.skip();

  const container = readContainer(first, spec, lacks);
  const { volumes, mounts } = readStorage(spec, readMounts(first, lacks), lacks);
  const nodeName = spec.get("nodeName").filled?.text();
  noteDevices(first, lacks);
  return {
    container: { ...container, mounts },
    volumes,
    requests: {
      cpu: requestOf("cpu", [first, ...others], initial),
      memory: requestOf("memory", [first, ...others], initial),
    },
    nodeSelector: spec.get("nodeSelector").record(),
    nodeName: annotations.take(ANNOTATIONS.placed)?.flag() ? undefined : nodeName,
    ...readAffinities(spec.get("affinity")),
    hostNetwork: spec.get("hostNetwork").flag() || undefined,
    graceSeconds: spec.get("terminationGracePeriodSeconds").optional?.integer(),
    lacks: [...lacks].filter((lack) => lack !== ""),
  };
}

/** For what is lacking as a whole, so that its fields are not listed as well. */
function nameAlone(field: Field): string {
  field.pass(...field.names());
  return field.get("name").text();
}

/** As Kubernetes counts: containers run together, after each init container in turn. A limit is a request by default. */
function requestOf(resource: string, containers: readonly Field[], initial: readonly Field[]): string | undefined {
  const amountsOf = (container: Field): string[] => {
    const resources = container.get("resources");
    const [request, limit] = [resources.get("requests").get(resource), resources.get("limits").get(resource)];
    limit.skip();
    const amount = request.optional ?? limit.optional;
    return amount ? [amount.quantity()] : [];
  };
  const valueOf = (amount: string): bigint => readQuantity(amount) ?? 0n;
  const together = containers.flatMap(amountsOf);
  const sum = together.reduce((total, amount) => total + valueOf(amount), 0n);
  const start = together.length <= 1 ? together[0] : sum % 1000n === 0n ? `${sum / 1000n}` : `${sum}m`;
  return initial
    .flatMap(amountsOf)
    .reduce<string | undefined>((most, amount) => (valueOf(amount) > valueOf(most ?? "0") ? amount : most), start);
}

/** Such as nvidia.com/gpu. */
function noteDevices(container: Field, lacks: Set<string>): void {
  const resources = container.get("resources");
  for (const amounts of [resources.get("requests"), resources.get("limits")]) {
    for (const name of amounts.names().filter((name) => name.includes("/") || name.startsWith("hugepages-"))) {
      if (readQuantity(amounts.get(name).quantity()) !== 0n) lacks.add(`the resource ${name}`);
    }
  }
}

function readMounts(container: Field, lacks: Set<string>): Mount[] {
  const [mounts, devices] = [container.get("volumeMounts").list(), container.get("volumeDevices").list()];
  return [
    ...mounts.map((mount): Mount => {
      const [volume, path] = [mount.get("name").text(), mount.get("mountPath").text()];
      if (!mount.get("subPathExpr").isEmpty) lacks.add(`a subPathExpr for ${volume}`);
      const subPath = mount.get("subPath").filled?.text();
      return { volume, path, subPath, readOnly: mount.get("readOnly").flag() || undefined };
    }),
    ...devices.map((each): Mount => ({
      volume: each.get("name").text(),
      path: each.get("devicePath").text(),
      device: true,
    })),
  ];
}

/** A volume of a kind that is not provided is left out, with its mounts. */
function readStorage(spec: Field, mounts: Mount[], lacks: Set<string>): { volumes: PodVolume[]; mounts: Mount[] } {
  const volumes: PodVolume[] = [];
  const absent = new Set<string>();
  const mounted = new Set(mounts.map(({ volume }) => volume));
  for (const field of spec.get("volumes").list()) {
    const name = field.get("name").text();
    const volume = readPodVolume(field, name);
    if (volume) {
      volumes.push(volume);
      continue;
    }
    absent.add(name);
    // Kubernetes adds a token for its own API to every pod.
    if (mounted.has(name) && !/^(kube-api-access|default-token)-\w{5}$/.test(name)) noteVolume(field, name, lacks);
  }
  return { volumes, mounts: mounts.filter(({ volume }) => !absent.has(volume)) };
}

function readPodVolume(field: Field, name: string): PodVolume | undefined {
  const [claim, hostPath, emptyDir] = [
    field.get("persistentVolumeClaim"),
    field.get("hostPath"),
    field.get("emptyDir"),
  ];
  if (claim.isGiven) {
    const readOnly = claim.get("readOnly").flag() || undefined;
    return { type: "claim", name, claim: claim.get("claimName").text(), readOnly };
  }
  if (hostPath.isGiven) return { type: "hostPath", name, path: hostPath.get("path").text() };
  emptyDir.open();
  // A volume that names no source is an emptyDir.
  return emptyDir.isGiven || kindOf(field) === undefined ? { type: "emptyDir", name } : undefined;
}

function kindOf(volume: Field): string | undefined {
  return [...(volume.tree.fields ?? [])].find(([name, { value }]) => name !== "name" && value.fields)?.[0];
}

function noteVolume(volume: Field, name: string, lacks: Set<string>): void {
  const kind = kindOf(volume);
  if (kind === "secret") noteReference(volume.get(kind), "Secret", lacks, "secretName");
  else if (kind === "configMap") noteReference(volume.get(kind), "ConfigMap", lacks);
  else lacks.add(`the ${kind ?? ""} volume ${name}`);
}
