import type { Labels } from "../../cib/inventory/selector-schema.ts";
import type { Metadata } from "../../cib/inventory/storage-schema.ts";
import { ANNOTATIONS } from "./annotations.ts";
import type { Field } from "./field.ts";

/** What kubectl and Kubernetes' controllers note for themselves. The first holds a copy of the object. */
const BOOKKEEPING = [
  "kubectl.kubernetes.io/last-applied-configuration",
  "pv.kubernetes.io/bind-completed",
  "pv.kubernetes.io/bound-by-controller",
  ANNOTATIONS.deleting,
];

/** An object's annotations. Those that are taken become fields, and the rest stay annotations. */
export class Annotations {
  private readonly field: Field;
  private readonly kept: Map<string, string>;

  constructor(object: Field) {
    this.field = object.get("metadata").get("annotations");
    this.kept = new Map(Object.entries(this.field.record()));
    for (const name of BOOKKEEPING) this.kept.delete(name);
  }

  take(name: string): Field | undefined {
    return this.kept.delete(name) ? this.field.get(name).optional : undefined;
  }

  takeAll(prefix: string): Labels {
    const taken = [...this.kept].filter(([name]) => name.startsWith(prefix));
    for (const [name] of taken) this.kept.delete(name);
    return Object.fromEntries(taken.map(([name, value]) => [name.slice(prefix.length), value]));
  }

  /** `isHeeded` tells which of systole's own are acted on as annotations. */
  rest(isHeeded: (name: string) => boolean = () => false): Labels {
    for (const name of this.kept.keys()) {
      if (name.startsWith("systole/") && !isHeeded(name)) this.field.get(name).skip();
    }
    return Object.fromEntries(this.kept);
  }
}

export function readMetadata(object: Field): Omit<Metadata, "annotations"> {
  const metadata = object.get("metadata");
  metadata.pass("namespace", "resourceVersion", "generation", "managedFields", "selfLink");
  const finalizers = metadata.get("finalizers");
  if (finalizers.texts().some((name) => !/^kubernetes\.io\/pvc?-protection$/.test(name))) finalizers.skip();
  const uid = metadata.get("uid").filled?.text();
  const created = metadata.get("creationTimestamp").optional?.text() ?? "";
  const createdAt = /^\d{4}-.*(Z|[+-]\d\d:?\d\d)$/.test(created) ? Date.parse(created) : NaN;
  return {
    name: metadata.get("name").text(),
    uid,
    createdAt: uid === undefined || Number.isNaN(createdAt) ? undefined : createdAt,
    labels: metadata.get("labels").record(),
  };
}
