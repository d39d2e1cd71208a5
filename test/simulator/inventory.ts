// Claims, volumes and a StatefulSet for a drawn cluster, and what operators do to them. Every claim can be met,
// once the operator has given up the local volumes that are out of reach.
import { Configuration } from "../../src/cib/configuration.ts";
import { setMeta } from "../../src/cib/edits.ts";
import { admit } from "../../src/cib/inventory/admission.ts";
import { consumersOfClaim, findConsumer } from "../../src/cib/inventory/consumers.ts";
import { markDeleted, obstacleToReuse, reuseVolume, scaleSet } from "../../src/cib/inventory/edits.ts";
import { findItem, inventoryOf, phaseOf, withInventory } from "../../src/cib/inventory/lookup.ts";
import { HOSTNAME_LABEL } from "../../src/cib/inventory/names.ts";
import { selectorFor } from "../../src/cib/inventory/selectors.ts";
import type { Item, Section } from "../../src/cib/inventory/schema.ts";
import { emptyConfiguration, findResource } from "../../src/cib/resources.ts";
import { EPOCH } from "./machine.ts";
import { mustStayApart, pairOnOneMachine } from "./locality.ts";
import type { Random } from "./random.ts";
import type { Occasion } from "./troubles.ts";
import type { World } from "./world.ts";

/** The primitives that use claims. They may share one. */
export const USERS = ["u1", "u2"];

const MOST_REPLICAS = 3;
const EDIT_MS = 30_000;
const ASKED = { request: "1Gi", accessModes: ["ReadWriteOnce"] };

const OF_THE_SET = [{ key: "app", operator: "In", values: ["set"] }];

export function withDrawnInventory(
  random: Random,
  configuration: Configuration,
  nodes: readonly string[],
): Configuration {
  const bindingMode = () => random.pick(["Immediate", "WaitForFirstConsumer"]);
  const storageClass = () => random.pick(["made", "given", "near"]);
  const apart = { selector: OF_THE_SET, topologyKey: HOSTNAME_LABEL };
  const podAntiAffinity = random.pick([[], [apart], [apart], [{ ...apart, weight: 50 }]]);
  const claims = random.chance(0.4) ? ["c1", "c1"] : ["c1", "c2"];
  const retention = () => random.pick(["Retain", "Delete"]);
  const { inventory, resources } = Configuration.parse({
    resources: USERS.map((id, i) => ({
      kind: "primitive",
      id,
      agent: { class: "ocf", provider: "model", type: "service" },
      parameters: [{ values: { tag: "v0" } }],
      meta: [{ values: { claims: claims[i] } }],
      operations: [{ name: "monitor", options: { interval: "5s" } }],
    })),
    inventory: {
      classes: [
        { name: "made", provisioner: "systole/rbd", bindingMode: bindingMode(), reclaimPolicy: retention() },
        { name: "given", provisioner: "kubernetes.io/no-provisioner", bindingMode: bindingMode() },
        {
          name: "near",
          provisioner: "systole/directory",
          bindingMode: "WaitForFirstConsumer",
          reclaimPolicy: retention(),
        },
      ],
      volumes: drawVolumes(random, nodes),
      claims: [...new Set(claims)].map((name) => ({ name, ...ASKED, storageClass: storageClass() })),
      sets: [
        {
          name: "set",
          replicas: random.integer(1, MOST_REPLICAS),
          selector: OF_THE_SET,
          template: {
            labels: { app: "set" },
            annotations: { "systole/start-timeout": "4s" },
            spec: { container: { name: "main", image: "first" }, graceSeconds: 0, podAntiAffinity },
          },
          claimTemplates: [{ name: "data", ...ASKED, storageClass: storageClass() }],
          podManagement: random.pick(["OrderedReady", "Parallel"]),
          claimsWhenDeleted: retention(),
          claimsWhenScaled: retention(),
        },
      ],
    },
  });
  const wanted = { ...configuration, resources: [...configuration.resources, ...resources], inventory };
  return admit(emptyConfiguration(), wanted, { seed: "founding", now: EPOCH }).configuration;
}

/** There are images for all claims, so that none depends on the local disks beside them. */
function drawVolumes(random: Random, nodes: readonly string[]): object[] {
  const images = Array.from({ length: MOST_REPLICAS + USERS.length }, (_, i) => ({
    name: `v${i + 1}`,
    source: { type: "rbd", image: `v${i + 1}`, options: random.chance(0.5) ? { map: "none" } : {} },
  }));
  const disks = nodes
    .filter(() => random.chance(0.5))
    .map((node) => ({
      name: `disk-of-${node}`,
      source: { type: random.pick(["local", "block"]), path: `/dev/disk-of-${node}` },
      nodeAffinity: [selectorFor({ [HOSTNAME_LABEL]: node })],
    }));
  return [...images, ...disks].map((volume) => ({
    ...volume,
    capacity: random.pick(["1Gi", "2Gi"]),
    accessModes: ASKED.accessModes,
    storageClass: "given",
  }));
}

/** Brings back the founding claims and set, as new objects and with their consumers, and frees the volumes that they had. */
export function replenished(old: Configuration, world: World): Configuration {
  let configuration = old;
  for (const id of USERS.filter((user) => findResource(old, user)))
    configuration = setMeta(configuration, id, "claims", findConsumer(world.founding, id)!.claims.join(" "));
  const inventory = inventoryOf(old);
  for (const volume of inventory.volumes) {
    const isSpent = volume.storageClass === "given" && phaseOf(inventory, volume) === "Released";
    if (!isSpent || obstacleToReuse(old, volume.name) !== undefined) continue;
    world.storage.reused.add(volume.name);
    configuration = reuseVolume(configuration, volume.name);
  }
  const missing = <S extends Section>(section: S): Item<S>[] =>
    (inventoryOf(world.founding)[section] as Item<S>[])
      .filter(({ name }) => !findItem(inventory, section, name))
      .map((item) => ({ ...item, uid: undefined }));
  return withInventory(configuration, {
    ...inventoryOf(configuration),
    claims: [...inventory.claims, ...missing("claims")],
    sets: [...inventory.sets, ...missing("sets")],
  });
}

type Change = (configuration: Configuration, world: World) => Configuration;

function edit(what: string, change: Change): (occasion: Occasion) => void {
  return ({ world, later }) => {
    const begin = (words: string, made: Change) =>
      world.operator.begin(world.operator.edit(words, (old) => made(old, world), world.clock.now + EDIT_MS));
    begin(what, change);
    later(() => begin("apply again", replenished));
  };
}

function deleting(...sections: Section[]): Change {
  return (old, { random }) =>
    sections.reduce((configuration, section) => {
      const item = random.pick<Item>(inventoryOf(configuration)[section]);
      return item ? markDeleted(configuration, section, item.name) : configuration;
    }, old);
}

function onSet(change: Change): Change {
  return (old, world) => (inventoryOf(old).sets.some(({ deleting }) => !deleting) ? change(old, world) : old);
}

const changeImage: Change = (old, { clock }) => {
  const [set] = inventoryOf(old).sets;
  const spec = { ...set.template.spec, container: { ...set.template.spec.container, image: `at-${clock.now | 0}` } };
  return withInventory(old, { ...inventoryOf(old), sets: [{ ...set, template: { ...set.template, spec } }] });
};

const takeClaim: Change = (old, { random }) => {
  const id = random.pick(USERS);
  return findResource(old, id) ? setMeta(old, id, "claims", undefined) : old;
};

/** To any inventory that was ever committed, with its bindings and all. */
const rollBack: Change = (old, { checker, random }) => {
  const past = inventoryOf(random.pick(checker.editions).configuration);
  // The storage of a provisioned volume that is gone would be missing, and its consumer could never start.
  const isGone = (name: string | undefined) => name?.startsWith("pvc-") && !findItem(inventoryOf(old), "volumes", name);
  const volumes = past.volumes.filter(({ name }) => !isGone(name));
  const claims = past.claims.filter(({ volumeName }) => !volumeName?.startsWith("pvc-"));
  const wanted = withInventory(old, { ...past, volumes, claims });
  return admit(old, wanted, { seed: "", now: 0 }).problems.some(({ severity }) => severity === "error") ? old : wanted;
};

export const INVENTORY_TROUBLES = [
  edit("delete a pod", deleting("pods")),
  edit("delete a claim", deleting("claims")),
  edit("delete a pod and a claim", deleting("pods", "claims")),
  edit("delete the set and a claim", deleting("sets", "claims")),
  edit(
    "scale the set",
    onSet((old, { random }) => scaleSet(old, "set", random.integer(0, MOST_REPLICAS))),
  ),
  edit("change the set's image", onSet(changeImage)),
  edit("take a claim from its consumer", takeClaim),
  edit("roll the inventory back", rollBack),
];

/** Deletes the claims that a rollback has left waiting for a volume that is no longer theirs. */
export function withoutStranded(old: Configuration): Configuration {
  const { claims, volumes } = inventoryOf(old);
  return claims
    .filter(({ uid, volumeName }) => volumeName && !volumes.some((v) => v.claimRef?.uid === uid && !v.released))
    .reduce((configuration, { name }) => markDeleted(configuration, "claims", name), old);
}

/** A deleted claim stays for as long as it is in use. */
export function withoutUsersOfDeleted(old: Configuration): Configuration {
  const keys = inventoryOf(old).claims.flatMap(({ name, deleting }) => (deleting ? name : []));
  return keys
    .flatMap((key) => consumersOfClaim(old, key))
    .reduce(
      (changed, { id, pod }) =>
        pod ? markDeleted(changed, "pods", id) : setMeta(changed, id, "target-role", "Stopped"),
      old,
    );
}

/** What the controller has left undone. */
export function flawOfInventory({ checker, machines }: World): string | undefined {
  const { sets, pods, claims, volumes } = inventoryOf(checker.committed.edition.configuration);
  const lingering = [...sets, ...pods, ...claims, ...volumes].find(({ deleting }) => deleting);
  if (lingering) return `${lingering.name} is deleted, and has not been removed`;
  const unreclaimed = volumes.find(({ released, provisioned, reclaimPolicy }) =>
    Boolean(released && provisioned && reclaimPolicy === "Delete"),
  );
  if (unreclaimed) return `${unreclaimed.name} has not been reclaimed`;
  for (const { replicas, template } of sets) {
    const current = pods.filter(({ spec }) => spec.container.image === template.spec.container.image);
    if (pods.length !== replicas || current.length !== replicas)
      return `the set has ${pods.length} pods for ${replicas}, and ${current.length} are up to date`;
  }
  return sets.some(mustStayApart) ? pairOnOneMachine(pods, machines) : undefined;
}
