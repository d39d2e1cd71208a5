// Selectors and a pod's spec, in Kubernetes' shape.
import type { NodeTerms, Selector } from "../../cib/inventory/selector-schema.ts";
import type { PodSpec, PodTerm, PodVolume, Probe } from "../../cib/inventory/workload-schema.ts";
import { PREFERRED, REQUIRED } from "./read-selectors.ts";

/** Kubernetes leaves out an empty list or mapping. */
export function filled<Value extends object>(value: Value): Value | undefined {
  return Object.values(value).some((part) => part !== undefined) ? value : undefined;
}

/** Requirements are `matchLabels` for as long as they would be read back in the same order. */
export function labelSelector(selector: Selector): object {
  const firstOther = selector.findIndex(
    ({ key, operator, values }, index) =>
      operator !== "In" || values.length !== 1 || key <= (selector[index - 1]?.key ?? ""),
  );
  const count = firstOther === -1 ? selector.length : firstOther;
  return {
    matchLabels: filled(Object.fromEntries(selector.slice(0, count).map(({ key, values }) => [key, values[0]]))),
    ...expressions(selector.slice(count)),
  };
}

export function nodeSelector(terms: NodeTerms): object {
  return { nodeSelectorTerms: terms.map(expressions) };
}

function expressions(selector: Selector): object {
  return { matchExpressions: filled(selector.map((each) => ({ ...each, values: filled(each.values) }))) };
}

export function podSpec(spec: PodSpec, nodeName = spec.nodeName): object {
  const preferences = spec.preferredNodes.map(({ weight, selector }) => ({
    weight,
    preference: expressions(selector),
  }));
  return {
    containers: [container(spec)],
    volumes: filled(spec.volumes.map(podVolume)),
    nodeName,
    nodeSelector: filled(spec.nodeSelector),
    affinity: filled({
      nodeAffinity: filled({
        [REQUIRED]: spec.nodeAffinity && nodeSelector(spec.nodeAffinity),
        [PREFERRED]: filled(preferences),
      }),
      podAffinity: podTerms(spec.podAffinity),
      podAntiAffinity: podTerms(spec.podAntiAffinity),
    }),
    hostNetwork: spec.hostNetwork,
    restartPolicy: "Always",
    terminationGracePeriodSeconds: spec.graceSeconds,
  };
}

function container({ container: given, requests }: PodSpec): object {
  const { name, image, command, args, workingDir, env, mounts, ports, user, readiness, liveness } = given;
  const [runAsUser, runAsGroup] = user?.split(":").map(Number) ?? [];
  const variables = env.map((variable) =>
    "value" in variable ? variable : { name: variable.name, valueFrom: { fieldRef: { fieldPath: variable.field } } },
  );
  const [files, devices] = [mounts.filter(({ device }) => !device), mounts.filter(({ device }) => device)];
  return {
    name,
    image,
    command,
    args,
    workingDir,
    env: filled(variables),
    ports: filled(ports.map(({ port, ...rest }) => ({ containerPort: port, ...rest }))),
    resources: filled({ requests: filled(requests) }),
    volumeMounts: filled(files.map(({ volume, path, ...rest }) => ({ name: volume, mountPath: path, ...rest }))),
    volumeDevices: filled(devices.map(({ volume, path }) => ({ name: volume, devicePath: path }))),
    securityContext: filled({ runAsUser, runAsGroup }),
    readinessProbe: readiness && probe(readiness),
    livenessProbe: liveness && probe(liveness),
  };
}

function probe({ check: { type, ...details }, ...timing }: Probe): object {
  return { [{ exec: "exec", tcp: "tcpSocket", http: "httpGet" }[type]]: details, ...timing };
}

function podVolume(volume: PodVolume): object {
  const { name } = volume;
  switch (volume.type) {
    case "claim":
      return { name, persistentVolumeClaim: { claimName: volume.claim, readOnly: volume.readOnly } };
    case "hostPath":
      return { name, hostPath: { path: volume.path } };
    case "emptyDir":
      return { name, emptyDir: {} };
  }
}

function podTerms(terms: readonly PodTerm[]): object | undefined {
  const written = terms.map(({ selector, weight, ...rest }) => ({
    weight,
    podAffinityTerm: { labelSelector: labelSelector(selector), ...rest },
  }));
  return filled({
    [REQUIRED]: filled(written.filter(({ weight }) => weight === undefined).map((each) => each.podAffinityTerm)),
    [PREFERRED]: filled(written.filter(({ weight }) => weight !== undefined)),
  });
}
