// Shared storage with a claim on each volume, kept by the same rules as the rbd agent's.
import type { AgentCall } from "../../src/cib/definition.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

export interface Claim {
  readonly node: string;
  readonly generation: string;
}

export class Volumes {
  readonly #world: World;
  readonly #claims = new Map<string, Claim>();

  constructor(world: World) {
    this.#world = world;
  }

  isHeldBy({ name }: Machine, volume: string): boolean {
    return this.#claims.get(volume)?.node === name;
  }

  heldBy(machine: Machine): string[] {
    return [...this.#claims.keys()].filter((volume) => this.isHeldBy(machine, volume));
  }

  /** A takeover shuts the old owner out, so there is one writer as long as the grant tells the truth. */
  take(machine: Machine, { resource, grant }: AgentCall): boolean {
    const claim = { node: machine.name, generation: grant?.generation ?? "" };
    const old = this.#claims.get(resource.id);
    if (old && old.node !== machine.name) {
      if (!grant?.releasedBy.includes(old.node) || !isLater(claim.generation, old.generation)) return false;
      this.#world.happen("volume takeovers", `${machine.name} takes ${resource.id} over from ${old.node}`);
      this.#world.checker.tookOver(resource.id, old, claim);
    }
    this.#claims.set(resource.id, claim);
    return true;
  }

  release(machine: Machine, volume: string): void {
    if (this.isHeldBy(machine, volume)) this.#claims.delete(volume);
  }
}

export function isLater(a: string, b: string): boolean {
  const [[termA, numberA], [termB, numberB]] = [a, b].map((generation) => generation.split(".").map(Number));
  return termA === termB ? numberA > numberB : termA > termB;
}
