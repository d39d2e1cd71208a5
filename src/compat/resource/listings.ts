// crm_resource --list, --list-raw, --list-operations and --query-xml. Resources read as they do in crm_mon.
import { primitiveIdOf, writtenResourcesOf } from "../../cib/resources.ts";
import type { PrimitivePicture, ResourcePicture } from "../../client/simulation/picture.ts";
import { markup, serialise, type Markup } from "../../formats/xml/markup.ts";
import { printResource } from "../../formats/xml/print-resources.ts";
import { Writer } from "../../formats/xml/writer.ts";
import type { Run } from "../status/log.ts";
import { list, printOutline } from "../status/outline.ts";
import { primitiveLine, resourceItem, resourceItems } from "../status/resources-text.ts";
import { takeSnapshot } from "../status/snapshot.ts";
import { View } from "../status/view.ts";
import { ctime, statusName } from "../status/words.ts";
import { resourceXml } from "../status/xml.ts";
import type { Session } from "../tool.ts";
import { nodeNamed, notFound, requiredId, resourceNamed, type Answer, type Flags } from "./call.ts";
import { xmlIdsIn } from "./xml-ids.ts";

export async function viewOf(given: Flags, session: Session): Promise<{ view: View; node: string | undefined }> {
  const snapshot = await takeSnapshot(await session.cib(), false);
  const id = given.get("resource");
  if (id !== undefined) resourceNamed(snapshot.configuration, id);
  return {
    view: new View(snapshot, { sections: new Set(), inactive: true, hostless: true }),
    node: nodeNamed(given, snapshot),
  };
}

export async function listAll(given: Flags, session: Session): Promise<Answer> {
  const { view } = await viewOf(given, session);
  const items = resourceItems(view);
  const text = printOutline([list("Full List of Resources", items)]).trimEnd();
  const resources = view.resources().map((resource) => resourceXml(view, resource));
  return { lines: [items.length > 0 ? text : "NO resources configured"], xml: [markup("resources", {}, resources)] };
}

export async function listRaw(given: Flags, session: Session): Promise<Answer> {
  const lines = (await viewOf(given, session)).view.primitives.map(({ instanceId }) => instanceId);
  if (lines.length === 0) throw notFound("NO resources configured");
  const items = lines.map((text) => ({ ...markup("item", { name: "resource" }), text }));
  return { lines, xml: [markup("list", { name: "resource names", count: lines.length }, items)] };
}

/** Of what is inside a clone, the first instance. */
function pictureNamed({ snapshot, primitives }: View, id: string): ResourcePicture[] {
  const collectives = snapshot.resources.flatMap((each) => [each, ...(each.kind === "clone" ? each.children : [])]);
  const instance = primitives.find(({ instanceId }) => instanceId === id);
  return instance ? [instance] : [...collectives, ...primitives].filter((each) => each.configuredId === id).slice(0, 1);
}

export async function queryXml(given: Flags, session: Session, isRaw: boolean): Promise<Answer> {
  const id = requiredId(given);
  const { view } = await viewOf(given, session);
  const { configuration } = await (await session.cib()).configuration();
  const merged = resourceNamed(configuration, id);
  const written = writtenResourcesOf(configuration).find(({ resource }) => resource.id === merged.id)?.resource;
  const expanded = merged.kind === "primitive" ? { ...merged, template: undefined } : written;
  const text = serialise(
    printResource(
      new Writer({ ...configuration, xmlIds: await xmlIdsIn(session) }),
      (isRaw ? written : expanded) ?? merged,
    ),
  );
  const shown = pictureNamed(view, id);
  const active = new View(view.snapshot, { sections: new Set() });
  const state = printOutline(
    shown.flatMap((each) => resourceItem(active, each)),
    false,
  );
  return {
    lines: [`${state}Resource XML:`, text],
    xml: [
      markup("resource_config", {}, [
        ...shown.map((each) => resourceXml(view, each)),
        { ...markup("xml", {}), text: `${text}\n` },
      ]),
    ],
  };
}

export async function listOperations(given: Flags, session: Session, isAll: boolean): Promise<Answer> {
  const { view, node: only } = await viewOf(given, session);
  const id = given.get("resource");
  const records = [...view.snapshot.logs]
    .filter(([node]) => only === undefined || node === only)
    .flatMap(([node, log]) => [...log.runs].map(([lane, runs]) => ({ node, lane, runs })))
    .filter(({ lane }) => id === undefined || lane === id || primitiveIdOf(lane) === id);
  const entries = records.flatMap(({ node, lane, runs }) => {
    const alike = view.primitives.filter((each) => each.id === lane);
    const instance = alike.find(({ nodes }) => nodes.some(({ name }) => name === node)) ?? alike[0];
    return (isAll ? runs : inEffect(runs)).map((run) => describeRun(view, run, node, instance));
  });
  const xml = [
    markup(
      "operations",
      {},
      entries.map((entry) => entry.xml),
    ),
  ];
  return { lines: entries.map(({ line }) => line), xml };
}

/** Those since the last start. After a stop there are none. */
function inEffect(runs: readonly Run[]): readonly Run[] {
  const last = runs.findLastIndex(({ action }) => ["start", "migrate_from", "stop"].includes(action));
  return runs[last]?.action === "stop" ? [] : runs.slice(Math.max(last, 0));
}

function describeRun(
  view: View,
  run: Run,
  node: string,
  instance: PrimitivePicture | undefined,
): { line: string; xml: Markup } {
  const { key, call, rc, at, execMs = 0 } = run;
  const times = at === undefined ? "" : `, last-rc-change='${ctime(at)}', exec=${execMs}ms`;
  const subject = instance ? primitiveLine(view, instance, true) : "Unknown resource";
  return {
    line: `${subject}: ${key} (node=${node}, call=${call}, rc=${rc}${times}): ${statusName(run)}`,
    xml: markup("operation", {
      ...{ op: key, node, call, rc, status: statusName(run), rsc: instance?.id, agent: instance?.agent },
      ...(at !== undefined && { "last-rc-change": ctime(at), "exec-time": execMs }),
    }),
  };
}
