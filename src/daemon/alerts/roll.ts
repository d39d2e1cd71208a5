import type { Happening } from "../../cluster/history.ts";
import type { Earshot } from "../../node/node.ts";

export interface Turn {
  readonly node: string;
  readonly state: "member" | "lost";
}

/** Who has become a member or been lost, as one node sees it. Each turn is told once. */
export class Roll {
  readonly #self: string;
  readonly #told = new Map<string, Turn["state"]>();
  /** Those that it took for lost by itself, without a verdict. */
  readonly #missed = new Set<string>();

  constructor(self: string) {
    this.#self = self;
  }

  /** What a controller has committed. */
  ruled({ member, state }: Extract<Happening, { type: "member" }>): Turn[] {
    if (state === "joined" || state === "removed") return [];
    this.#missed.delete(member);
    return this.#turn(member, state === "up" ? "member" : "lost");
  }

  /** Without quorum nobody rules, and that is when an alert is needed most. */
  listened({ isCutOff, heard, silent }: Earshot): Turn[] {
    const lost = isCutOff ? silent : [];
    const back = heard.filter((name) => this.#missed.delete(name));
    for (const name of lost) this.#missed.add(name);
    return [...lost.flatMap((name) => this.#turn(name, "lost")), ...back.flatMap((name) => this.#turn(name, "member"))];
  }

  #turn(node: string, state: Turn["state"]): Turn[] {
    if (this.#told.get(node) === state) return [];
    this.#told.set(node, state);
    return node === this.#self && state === "lost" ? [] : [{ node, state }];
  }
}
