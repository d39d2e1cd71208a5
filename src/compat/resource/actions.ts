// crm_resource --delete, --restart, --fail and --wait.
import type { Configuration, Resource } from "../../cib/configuration.ts";
import { removeObjects } from "../../cib/edits.ts";
import { cloneOf, resourcesNamedBy } from "../../cib/resources.ts";
import { HOUR_MS } from "../../cib/values.ts";
import type { Client } from "../../client/client.ts";
import { SystoleError } from "../../client/errors.ts";
import { restartOn, restartResources } from "../../client/resources.ts";
import type { Scene } from "../../client/simulation/scene.ts";
import { familyOf } from "../../client/targets.ts";
import { catchingInterruptions } from "../../system/interruptions.ts";
import { usage } from "../flags.ts";
import type { Session } from "../tool.ts";
import { durationOf, look, notFound, presenceOf, requiredId, resourceNamed, type Answer, type Flags } from "./call.ts";

export async function remove(given: Flags, session: Session): Promise<Answer> {
  const [id, kind] = [requiredId(given), given.get("kind")];
  const cib = await session.cib();
  await cib.edit((configuration) => {
    const resource = resourceNamed(configuration, id);
    if (kind === undefined) throw notFound("You need to specify a resource type with -t");
    if (resource.kind !== (kind === "master" ? "clone" : kind))
      throw usage(`${id} is a ${resource.kind}. Give --resource-type ${resource.kind}.`);
    return withoutFamily(configuration, resource);
  });
  return {};
}

/** Unlike crmsh's delete, it takes along what the resource holds, and nothing that refers to it. */
function withoutFamily(configuration: Configuration, resource: Resource): Configuration {
  const ids = familyOf(resource).map(({ id }) => id);
  const referring = [
    ...configuration.constraints.filter((each) => resourcesNamedBy(each).some((id) => ids.includes(id))),
    ...configuration.tags.filter(({ members }) => members.some((id) => ids.includes(id))),
  ];
  if (referring.length === 0) return removeObjects(configuration, ids).configuration;
  const names = referring.map(({ id }) => id).join(", ");
  const remedy = `"crm configure delete ${resource.id}" deletes those too.`;
  throw new SystoleError("invalid", `${resource.id} is still named by ${names}. Nothing was changed. ${remedy}`);
}

export async function restart(given: Flags, session: Session): Promise<Answer> {
  const client = await clientFor("--restart", given, session);
  const { node, ...scene } = await look(given, session);
  const id = requireRunning(scene, requiredId(given), node, "restarted");
  const clone = cloneOf(scene.configuration, id);
  const underway = await catchingInterruptions((signal) =>
    clone && node !== undefined ? restartOn(client, clone.id, node, signal) : restartResources(client, [id], signal),
  );
  await client.waitFor(underway.goal, underway);
  return {};
}

export async function fail(given: Flags, session: Session): Promise<Answer> {
  const client = await clientFor("--fail", given, session);
  const [{ node, ...scene }, typed] = [await look(given, session), requiredId(given)];
  if (resourceNamed(scene.configuration, typed).kind !== "primitive") throw usage("Only a primitive can be failed.");
  const id = requireRunning(scene, typed, node, "failed");
  const [host = "", ...others] = node === undefined ? presenceOf(scene, typed).map((each) => each.node) : [node];
  if (others.length > 0) throw usage(`${typed} runs on several nodes. Name one with --node.`);
  const isLane = scene.status.nodes.some(({ instances }) => instances.some(({ resource }) => resource === typed));
  await client.request({ type: "fail", resources: [isLane ? typed : id], node: host });
  return {};
}

export async function wait(given: Flags, session: Session): Promise<Answer> {
  await (await clientFor("--wait", given, session)).settle();
  return {};
}

function requireRunning(scene: Scene, typed: string, node: string | undefined, done: string): string {
  if (presenceOf(scene, typed).some((each) => node === undefined || each.node === node))
    return resourceNamed(scene.configuration, typed).id;
  throw notFound(`${typed} is not running ${node === undefined ? "anywhere" : `on ${node}`} and so cannot be ${done}`);
}

async function clientFor(flag: string, given: Flags, session: Session): Promise<Client> {
  const { client } = await session.cib(durationOf("--timeout", given.get("timeout") ?? "0") || HOUR_MS);
  if (client) return client;
  throw new SystoleError("unreachable", `${flag} needs a live cluster. Unset CIB_file.`);
}
