// `explain` on a pass that is made here: over a CIB, or over what the controller plans on.
import type { Problem } from "../../cib/problem.ts";
import type { Explanation } from "../../cluster/requests.ts";
import { explainAll } from "../../scheduler/explain.ts";
import type { Client } from "../client.ts";
import { noSuch } from "../lookup.ts";
import { liveScene, planOf, readScene, readTime } from "./scene.ts";

export async function explainLive(client: Client): Promise<readonly Explanation[]> {
  return explainAll(planOf(await liveScene(client)));
}

export async function explainFile(
  path: string,
  { id, now }: { readonly id?: string; readonly now?: string },
): Promise<{ readonly explanations: readonly Explanation[]; readonly warnings: readonly Problem[] }> {
  const scene = await readScene(path, now === undefined ? undefined : readTime(now));
  const plan = planOf(scene);
  const explanations = explainAll(plan, id);
  if (id !== undefined && explanations.length === 0) {
    throw noSuch("resource", id, [...plan.members.keys(), ...scene.configuration.tags.map((tag) => tag.id)]);
  }
  return { explanations, warnings: scene.warnings };
}
