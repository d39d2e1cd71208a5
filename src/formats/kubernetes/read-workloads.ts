// Pod, StatefulSet and PodDisruptionBudget.
import type * as z from "zod";
import type { Budget, ClaimTemplate, Pod, StatefulSet } from "../../cib/inventory/workload-schema.ts";
import { META_PREFIX, steersPod } from "./annotations.ts";
import type { Field } from "./field.ts";
import { Annotations, readMetadata } from "./read-metadata.ts";
import { readPodSpec } from "./read-pod-spec.ts";
import { readSelector } from "./read-selectors.ts";
import { readClaimSpec } from "./read-storage.ts";

export function readPod(object: Field, namespace: string): z.input<typeof Pod> {
  const annotations = new Annotations(object);
  const meta = annotations.takeAll(META_PREFIX);
  return {
    ...readMetadata(object),
    namespace,
    spec: readPodSpec(object.get("spec"), annotations),
    meta: Object.keys(meta).length > 0 ? meta : undefined,
    annotations: annotations.rest(steersPod),
  };
}

export function readSet(object: Field, namespace: string): z.input<typeof StatefulSet> {
  const spec = object.get("spec");
  const [selector, strategy] = [spec.get("selector"), spec.get("updateStrategy")];
  const retention = spec.get("persistentVolumeClaimRetentionPolicy");
  if (selector.isEmpty) selector.missing("Give matchLabels that the template's labels satisfy.");
  return {
    ...readMetadata(object),
    namespace,
    annotations: new Annotations(object).rest(),
    replicas: spec.get("replicas").optional?.integer(),
    firstOrdinal: spec.get("ordinals").get("start").optional?.integer(),
    serviceName: spec.get("serviceName").filled?.text(),
    selector: readSelector(selector),
    template: readTemplate(spec.get("template")),
    claimTemplates: spec.get("volumeClaimTemplates").list().map(readClaimTemplate),
    podManagement: spec.get("podManagementPolicy").filled?.choice(["OrderedReady", "Parallel"]),
    update: strategy.get("type").filled?.choice(["RollingUpdate", "OnDelete"]),
    partition: strategy.get("rollingUpdate").get("partition").optional?.integer(),
    claimsWhenDeleted: retention.get("whenDeleted").filled?.choice(["Retain", "Delete"]),
    claimsWhenScaled: retention.get("whenScaled").filled?.choice(["Retain", "Delete"]),
  };
}

function readTemplate(template: Field): z.input<typeof StatefulSet>["template"] {
  const annotations = new Annotations(template);
  const metadata = template.get("metadata");
  metadata.pass("name", "namespace", "creationTimestamp");
  return {
    labels: metadata.get("labels").record(),
    spec: readPodSpec(template.get("spec"), annotations),
    annotations: annotations.rest(steersPod),
  };
}

function readClaimTemplate(template: Field): z.input<typeof ClaimTemplate> {
  template.pass("apiVersion", "kind", "status");
  const { name, labels } = readMetadata(template);
  return { name, labels, ...readClaimSpec(template) };
}

export function readBudget(object: Field, namespace: string): z.input<typeof Budget> {
  const spec = object.get("spec");
  const [selector, min, max] = [spec.get("selector"), spec.get("minAvailable"), spec.get("maxUnavailable")];
  if (min.isGiven && max.isGiven) max.fail("is given beside minAvailable.", "Keep one of them.");
  // An empty selector picks every pod in policy/v1, and picked none before.
  const picksNone = object.get("apiVersion").tree.text === "policy/v1beta1" ? selector.isEmpty : !selector.isGiven;
  return {
    ...readMetadata(object),
    namespace,
    annotations: new Annotations(object).rest(),
    selector: picksNone ? undefined : readSelector(selector),
    minAvailable: readShare(min),
    maxUnavailable: readShare(max),
  };
}

function readShare(field: Field): Budget["minAvailable"] {
  const text = field.optional?.text();
  if (!text?.endsWith("%")) return field.optional?.integer();
  return /^(\d\d?|100)%$/.test(text) ? text : field.fail("must be a whole percentage from 0% to 100%.");
}
