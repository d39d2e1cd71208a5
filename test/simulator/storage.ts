// The truth about the inventory's volumes: which exist, who uses them, and whom each was bound to.
import type { AgentCall } from "../../src/cib/definition.ts";
import { consumersOfClaim, findConsumer } from "../../src/cib/inventory/consumers.ts";
import { inventoryOf } from "../../src/cib/inventory/lookup.ts";
import { podId, readVolumePartId, volumePartId } from "../../src/cib/inventory/names.ts";
import { choreOf } from "../../src/cib/inventory/parts.ts";
import { clusterSettings } from "../../src/cib/settings.ts";
import type { Edition } from "../../src/cluster/ledger.ts";
import { homeOf } from "./locality.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

export class Storage {
  /** The provisioned volumes whose storage exists. */
  readonly made = new Set<string>();
  /** The volumes that the operator has asked to hand on, so that a second claim may get them. */
  readonly reused = new Set<string>();
  readonly #world: World;
  /** By machine and consumer, the volumes that its last start there was given. */
  readonly #given = new Map<Machine, Map<string, string[]>>();
  /** The node of each local volume that was ever committed. */
  readonly #homes = new Map<string, string | undefined>();
  #hasForgotten = false;

  constructor(world: World) {
    this.#world = world;
  }

  /** With fencing off, nobody can know what a node runs once it has been counted down. */
  get #isVouchedFor(): boolean {
    return clusterSettings(this.#world.founding).fencingEnabled && !this.#hasForgotten;
  }

  /** The survivor's ledger may be older than what was done to the storage. */
  refounded(): void {
    this.#hasForgotten = true;
  }

  launched(machine: Machine, { resource, operation: { action } }: AgentCall): void {
    const { checker } = this.#world;
    const { volume, part } = readVolumePartId(resource.id) ?? {};
    if (action === "start" && volume === undefined) this.#checkConsumer(machine, resource);
    if (volume === undefined) return;
    const home = this.#homes.get(volume);
    if (action === "start" && home !== undefined) {
      this.#world.happen("starts of a local volume's parts");
      if (home !== machine.name) checker.fail("G2", `${resource.id} starts on ${machine.name}, and not on ${home}`);
    }
    if (action === "stop" && (part === "lock" || part === "mount") && machine.agents.services.has(resource.id)) {
      const [user] = this.#consumersOn(machine, volume);
      if (user) checker.fail("G2", `${resource.id} stops on ${machine.name} under ${user}`);
    }
    if (action === "start" && part === "delete") {
      const [user] = this.#isVouchedFor ? this.usersOf(volume) : [];
      if (user) checker.fail("G5", `${volume} is deleted while ${user} runs`);
    }
  }

  choreDone({ resource }: AgentCall): void {
    const { volume, part } = readVolumePartId(resource.id)!;
    if (part === "create") this.made.add(volume);
    else this.made.delete(volume);
    this.#world.happen(part === "create" ? "volumes provisioned" : "volumes reclaimed");
  }

  committed(before: Edition, after: Edition): void {
    const [was, is] = [inventoryOf(before.configuration), inventoryOf(after.configuration)];
    if (was === is) return;
    const { checker, machines } = this.#world;
    for (const volume of is.volumes) this.#homes.set(volume.name, homeOf(volume));
    for (const { name, uid, claimRef } of is.volumes) {
      const earlier = was.volumes.find((volume) => volume.uid === uid)?.claimRef?.uid;
      if (earlier === claimRef?.uid) continue;
      if (earlier === undefined) this.#world.happen("bindings", `${name} is bound to ${claimRef.name}`);
      else if (!this.reused.has(name)) checker.fail("G4", `${name} leaves its claim, and nobody asked to reuse it`);
      if (
        claimRef &&
        is.volumes.some((other) => other.uid !== uid && !other.released && other.claimRef?.uid === claimRef.uid)
      )
        checker.fail("G4", `${claimRef.name} is bound twice`);
    }
    for (const { name, uid, volumeName } of was.claims) {
      const now = is.claims.find((claim) => claim.uid === uid);
      if (!was.volumes.some((volume) => volume.name === volumeName && volume.claimRef?.uid === uid)) continue;
      if (now && now.volumeName !== volumeName) checker.fail("G4", `${name} loses its volume ${volumeName}`);
      if (now) continue;
      this.#world.happen("bound claims removed", `the claim ${name} is removed`);
      const [user] = this.#isVouchedFor ? this.usersOf(volumeName) : [];
      if (user) checker.fail("G5", `the claim ${name} is removed while ${user} runs`);
    }
    for (const volume of was.volumes.filter(({ uid }) => !is.volumes.some((each) => each.uid === uid))) {
      if (choreOf(was, volume) === "delete" && this.made.has(volume.name) && this.#isVouchedFor)
        checker.fail("G5", `${volume.name} is removed, and its storage is left behind`);
    }
    for (const pod of was.pods.filter(({ uid }) => !is.pods.some((each) => each.uid === uid))) {
      this.#world.happen("pods removed", `the pod ${pod.name} is removed`);
      const host = machines.find(({ agents }) => agents.services.has(podId(pod)));
      if (host && this.#isVouchedFor)
        checker.fail("G5", `the pod ${pod.name} is removed while it runs on ${host.name}`);
    }
  }

  /** A wait has reported a consumer gone, so what it alone used must be free. */
  released(id: string, node: string | undefined): void {
    const { checker, founding } = this.#world;
    const claims = findConsumer(founding, id)?.claims ?? [];
    if (!this.#isVouchedFor || claims.some((key) => consumersOfClaim(founding, key).length > 1)) return;
    for (const [machine, given] of this.#given) {
      if ((node ?? machine.name) !== machine.name) continue;
      const held = given.get(id)?.find((volume) => this.#partsOn(machine, volume).length > 0);
      if (held) checker.fail("G5", `a wait reports ${id} gone while ${machine.name} holds ${held}`);
    }
  }

  usersOf(volume: string): string[] {
    return this.#world.machines.flatMap((machine) =>
      [...this.#consumersOn(machine, volume), ...this.#partsOn(machine, volume)].map(
        (id) => `${id} on ${machine.name}`,
      ),
    );
  }

  #checkConsumer(machine: Machine, { id, parameters }: AgentCall["resource"]): void {
    const { checker } = this.#world;
    const volumes = parameters.systole_volumes?.split(" ") ?? [];
    if (volumes.length === 0 && !this.#given.has(machine)) return;
    const given = this.#given.get(machine) ?? new Map();
    this.#given.set(machine, given.set(id, volumes));
    for (const volume of volumes) {
      this.#world.happen("starts on a volume");
      if (!machine.agents.services.has(volumePartId(volume, "lock")))
        checker.fail("G2", `${id} starts on ${machine.name} without the lock of ${volume}`);
      if (volume.startsWith("pvc-") && !this.made.has(volume) && this.#isVouchedFor)
        checker.fail("G4", `${id} starts on ${volume}, whose storage does not exist`);
    }
  }

  #consumersOn(machine: Machine, volume: string): string[] {
    const given = [...(this.#given.get(machine) ?? [])];
    return given.flatMap(([id, volumes]) => (volumes.includes(volume) && machine.agents.services.has(id) ? id : []));
  }

  #partsOn({ agents }: Machine, volume: string): string[] {
    return [volumePartId(volume, "mount"), volumePartId(volume, "lock")].filter((id) => agents.services.has(id));
  }
}
