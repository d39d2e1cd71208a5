// The words and the remedies for a claim that is not bound.
import { keyOf } from "../../cib/inventory/names.ts";
import { formatRequirement } from "../../cib/inventory/selectors.ts";
import type { Claim, Volume } from "../../cib/inventory/storage-schema.ts";
import { type Remedy, run } from "../wording-remedies.ts";
import type { Mismatch, Unprovisioned } from "./reasons.ts";

/** Such as `disk has 20Gi against 30Gi`. */
export function describeMismatch({ name }: Volume, mismatch: Mismatch, claim: Claim): string {
  switch (mismatch.kind) {
    case "class":
      return `${name} is of ${classWords(mismatch.has)}, and the claim asks for ${classWords(mismatch.wanted)}`;
    case "volume-mode":
      return `${name} has the volume mode ${mismatch.has}, not ${mismatch.wanted}`;
    case "access-mode":
      return `${name} does not offer ${mismatch.wanted}`;
    case "capacity":
      return `${name} has ${mismatch.has} against ${mismatch.wanted}`;
    case "selector":
      return `${name} does not match the selector's ${formatRequirement(mismatch.requirement)}`;
    case "deleting":
      return `${name} is being deleted`;
    case "bound":
      return `${name} is bound to ${mismatch.claim}`;
    case "reserved":
      return `${name} is reserved for ${mismatch.claim}`;
    case "released": {
      const former = mismatch.claim === keyOf(claim) ? " of the same name" : mismatch.claim && `, ${mismatch.claim}`;
      return `${name} is Released: it belonged to an earlier claim${former}`;
    }
  }
}

function classWords(name: string): string {
  return name === "" ? "no class" : `class ${name}`;
}

export function describeUnprovisioned(why: Unprovisioned, className: string): string {
  const causes: Record<Unprovisioned, string> = {
    "no-class": "it has no class",
    "unknown-class": `there is no StorageClass ${className}`,
    "no-provisioner": `the provisioner of class ${className} is not one that systole runs`,
    selector: "it has a selector",
    block: "a directory cannot be a block device",
    "access-mode": "an RBD image serves one node at a time",
  };
  return `no volume is made for it, as ${causes[why]}`;
}

export function reuse({ name }: Volume, claim: Claim): Remedy {
  return run(["volume", "reuse", name, keyOf(claim)], "the claim then sees the data that is on it");
}

/** The statement of a volume that would suit the claim. The path is the operator's to fill in. */
export function addVolume(claim: Claim, className: string, node: string | undefined): Remedy {
  const { name, volumeName = `${name}-volume`, request, accessModes, volumeMode, selector = [] } = claim;
  const labels = selector.flatMap(({ key, operator, values: [value = "true"] }) =>
    operator === "In" || operator === "Exists" ? `${key}=${value}` : [],
  );
  const source = volumeMode === "Block" ? "block" : node === undefined ? "shared" : "local";
  const words = [
    ...["configure", "volume", volumeName, `${source}=PATH`, `size=${request}`],
    ...(className === "" ? [] : [`class=${className}`]),
    ...(accessModes.join() === "ReadWriteOnce" ? [] : [`access=${accessModes.join()}`]),
    ...(volumeMode === "Block" ? ["mode=Block"] : []),
    ...(node === undefined ? [] : [`node=${node}`]),
    ...(labels.length > 0 ? ["labels", ...labels] : []),
  ];
  return run(words, `PATH is a ${source === "block" ? "device" : "directory"} of that size`);
}
