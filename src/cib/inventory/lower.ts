// Turns the inventory into plain primitives and orders, so that whatever plans or runs resources needs to know no more.
import type { Configuration, Order, Resource } from "../configuration.ts";
import { memoise } from "../memoise.ts";
import { writtenResourcesOf } from "../resources.ts";
import { changeTree } from "../tree.ts";
import { consumersOf, volumesBehind } from "./consumers.ts";
import { podPrimitive } from "./lower-pod.ts";
import { chorePrimitives, partPrimitives } from "./lower-volume.ts";
import { partsOf, VOLUMES_PARAMETER } from "./parts.ts";
import type { Volume } from "./storage-schema.ts";

/**
 * The result keeps the inventory, and is never stored or printed. It has no colocations for volumes: the scheduler puts
 * their parts where the consumers go. If there is nothing to add, as when it is lowered already, it is the same object.
 */
export const lower = memoise((configuration: Configuration): Configuration => {
  const { inventory } = configuration;
  if (!inventory) return configuration;
  const consumers = consumersOf(configuration);
  const held = new Map(consumers.map((consumer) => [consumer.id, volumesBehind(inventory, consumer.claims)]));
  const used = [...new Set([...held.values()].flat())];

  const present = new Set(writtenResourcesOf(configuration).map(({ resource }) => resource.id));
  const added = [
    ...inventory.volumes.flatMap((volume) => chorePrimitives(inventory, volume)),
    ...used.flatMap((volume) => partPrimitives(inventory, volume)),
    ...inventory.pods.map((pod) => podPrimitive(inventory, pod)),
  ].filter(({ id }) => !present.has(id));
  const resources = [...configuration.resources, ...added].map((top) =>
    changeTree(top, (resource) => withVolumes(resource, held.get(resource.id) ?? [])),
  );

  const stated = new Set(configuration.constraints.map(({ id }) => id));
  const orders = [
    ...used.flatMap((volume) => chain(partsOf(inventory, volume))),
    ...[...held].flatMap(([id, volumes]) =>
      volumes.flatMap((each) => chain([...partsOf(inventory, each).slice(-1), id])),
    ),
  ].filter(({ id }) => !stated.has(id));

  if (orders.length === 0 && resources.every((top, index) => top === configuration.resources[index])) {
    return configuration;
  }
  return { ...configuration, resources, constraints: [...configuration.constraints, ...orders] };
});

/** As a parameter, a change of volumes restarts the consumer, and its record tells what a running copy holds. */
function withVolumes<Kind extends Resource>(consumer: Kind, volumes: readonly Volume[]): Kind {
  if (volumes.length === 0) return consumer;
  const names = volumes.map(({ name }) => name).sort();
  const values = { [VOLUMES_PARAMETER]: names.join(" ") };
  if (consumer.parameters[0]?.values[VOLUMES_PARAMETER] === values[VOLUMES_PARAMETER]) return consumer;
  return { ...consumer, parameters: [{ values }, ...consumer.parameters] };
}

/** No id that an operator writes holds a colon, so none of these is taken. */
function chain(ids: readonly string[]): Order[] {
  return ids.flatMap((first, index) => {
    const then = ids[index + 1];
    return then === undefined ? [] : { kind: "order", id: `${first}:${then}`, strength: "Mandatory", first, then };
  });
}
