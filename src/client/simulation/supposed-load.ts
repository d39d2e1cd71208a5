// Apart from the other suppositions, as this one needs every parser and the agents' meta-data.
import type { Source } from "../../formats/source.ts";
import { doubtsAbout, type LoadOptions } from "../load.ts";
import { proposeLoad } from "../proposals.ts";
import { reconfigure } from "./events.ts";
import type { Scene } from "./scene.ts";

/** Throws as the load would. Its warnings join the scene's. */
export async function supposeLoad(scene: Scene, sources: readonly Source[], options: LoadOptions = {}): Promise<Scene> {
  const proposal = proposeLoad("update", sources);
  const warnings = [...scene.warnings, ...(await doubtsAbout(scene.configuration, proposal, options))];
  return { ...reconfigure(scene, proposal.apply(scene.configuration).configuration), warnings };
}
