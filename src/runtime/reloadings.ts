import { statSync } from "node:fs";
import type { Agent } from "../cib/configuration.ts";
import type { Reloading } from "../cib/metadata.ts";
import { agentName } from "../cib/resources.ts";
import { readMetadata } from "./catalog.ts";
import { type Environment, locate } from "./search-path.ts";

/** How agents take new parameters without a restart. An agent is asked again only when its file has changed. */
export class Reloadings {
  readonly #env: Environment;
  readonly #known = new Map<string, { readonly file: string | undefined; readonly reloading?: Reloading }>();

  constructor(env: Environment) {
    this.#env = env;
  }

  /** Undefined if it cannot reload, or does not say. Never rejects. */
  async of(agent: Agent): Promise<Reloading | undefined> {
    try {
      const [file, known] = [this.#fingerprintOf(agent), this.#known.get(agentName(agent))];
      if (known && known.file === file) return known.reloading;
      const metadata = await readMetadata(agent, this.#env);
      if (metadata) this.#known.set(agentName(agent), { file, reloading: metadata.reloading });
      return metadata?.reloading;
    } catch {
      return undefined;
    }
  }

  #fingerprintOf(agent: Agent): string | undefined {
    const path = locate(agent, this.#env)?.file;
    if (path === undefined) return undefined;
    const { ino, size, ctimeMs } = statSync(path);
    return JSON.stringify([path, ino, size, ctimeMs]);
  }
}
