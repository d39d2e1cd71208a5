import { forecast } from "../client/simulation/forecast.ts";
import { type Scene, sceneOf } from "../client/simulation/scene.ts";
import { suppose } from "../client/simulation/suppositions.ts";
import { supposeLoad } from "../client/simulation/supposed-load.ts";
import { readItem } from "../formats/read-item.ts";
import { normalize } from "../formats/source.ts";
import type * as Api from "./api.d.ts";
import { checked, Input, sourceOf, Suppositions } from "./arguments.ts";

export const simulate: typeof Api.simulate = async (cib, given = {}) => {
  const suppositions = checked("suppositions", Suppositions, given);
  const source = normalize(await sourceOf(checked("cib", Input, cib)));
  return forecastWith(sceneOf(source, suppositions.now?.getTime() ?? Date.now(), readItem), suppositions);
};

export async function forecastWith(found: Scene, suppositions: Suppositions): Promise<Api.Forecast> {
  const { load } = suppositions;
  const scene = load === undefined ? found : await supposeLoad(found, [await sourceOf(load)]);
  return { ...forecast(suppose(scene, suppositions)), warnings: scene.warnings };
}
