// crm_resource --get-parameter, --set-parameter and --delete-parameter.
import { valuesIn, withoutValues } from "../../cib/attributes.ts";
import type { AttributeSet, Configuration, Resource } from "../../cib/configuration.ts";
import { changeSets, setMeta, setsOf } from "../../cib/edits.ts";
import { lower } from "../../cib/inventory/lower.ts";
import { configurationAt } from "../../cib/moment.ts";
import { nodeAttributesOf } from "../../cib/node-attributes.ts";
import { formatProblem } from "../../cib/problem.ts";
import { parentsOf, writtenResourcesOf } from "../../cib/resources.ts";
import { metaOf } from "../../cib/settings.ts";
import { childrenOf } from "../../cib/tree.ts";
import { familyOf } from "../../client/targets.ts";
import { holdersMeant } from "../../client/values.ts";
import { usualId } from "../../formats/xml/grammar.ts";
import { markup } from "../../formats/xml/markup.ts";
import { lastOf, usage } from "../flags.ts";
import type { Session } from "../tool.ts";
import { look, presenceOf, requiredId, resourceNamed, type Answer, type Flags } from "./call.ts";
import { xmlIdsIn } from "./xml-ids.ts";

const ELEMENTS = { parameters: "instance_attributes", meta: "meta_attributes", utilization: "utilization" };

interface Asked {
  readonly list: keyof typeof ELEMENTS;
  readonly name: string;
  /** Undefined deletes. */
  readonly value?: string;
  /** The id of the one set that is meant. */
  readonly set?: string;
  /** The id of the value. */
  readonly pair?: string;
  /** The ids that values were given, by their usual ones. */
  readonly ids: ReadonlyMap<string, string>;
}

/** An edit so far, with the lines that tell of it. */
interface Draft {
  readonly configuration: Configuration;
  readonly notes: readonly string[];
}

function listOf(given: Flags): Asked["list"] {
  return lastOf(given, ["meta", "utilization"]) ?? "parameters";
}

/** The value in effect: with what templates, parents and defaults lend, and by the rules for the node where it runs. */
export async function getValue(given: Flags, session: Session): Promise<Answer> {
  const [id, name = "", list] = [requiredId(given), given.get("get"), listOf(given)];
  const scene = await look(given, session);
  const configuration = lower(configurationAt(scene.configuration, scene.now).configuration);
  const resource = resourceNamed(configuration, id);
  const parents = parentsOf(configuration, resource.id);
  const host = scene.node ?? presenceOf(scene, id)[0]?.node;
  const node = scene.status.nodes.find((each) => each.name === host);
  const context = { attributes: node && nodeAttributesOf(configuration, node), now: scene.now };
  const values =
    list === "meta"
      ? metaOf(configuration, resource, parents)
      : valuesIn(context, ...[resource, ...parents].map((each) => setsOf(each, list)));
  return valueAnswer(id, name, values.get(name));
}

export async function getProperty(given: Flags, session: Session): Promise<Answer> {
  const [id, name = ""] = [requiredId(given), given.get("property")];
  const resource = resourceNamed((await (await session.cib()).configuration()).configuration, id);
  const agent = resource.kind === "primitive" && resource.agent;
  const value = new Map(Object.entries({ id: resource.id, description: resource.description, ...agent })).get(name);
  return value === undefined ? {} : valueAnswer(id, name, value);
}

function valueAnswer(id: string, name: string, value: string | undefined): Answer {
  if (value === undefined) return { complaints: [`Attribute '${name}' not found for '${id}'`] };
  const item = { ...markup("item", { name }), text: value };
  return { lines: [value], xml: [markup("list", { name: "attributes", count: 1 }, [item])] };
}

export async function setValue(given: Flags, session: Session): Promise<Answer> {
  const value = given.get("value");
  if (!value) throw usage("You need to supply a value with the -v option");
  return write(given, session, { list: listOf(given), name: given.get("set") ?? "", value });
}

export async function deleteValue(given: Flags, session: Session): Promise<Answer> {
  return write(given, session, { list: listOf(given), name: given.get("unset") ?? "" });
}

async function write(given: Flags, session: Session, wanted: Omit<Asked, "ids">): Promise<Answer> {
  const id = requiredId(given);
  const ids = new Map(Object.entries((await xmlIdsIn(session)) ?? {}));
  const asked = { ...wanted, ids, set: given.get("setName"), pair: given.get("pair") };
  const spreads = given.has("recursive") && asked.list === "meta" && asked.value !== undefined;
  const relations = spreads ? await import("../../client/relations.ts") : undefined;
  let notes: readonly string[] = [];
  const cib = await session.cib();
  const { warnings } = await cib.edit((configuration) => {
    const named = resourceNamed(configuration, id).id;
    const holders = holdersMeant(configuration, { list: asked.list, id: named });
    const draft = [...holders, ...(relations?.followersOf(configuration, named) ?? [])].reduce<Draft>(
      (before, each) => writeAround(before, each, asked, given.has("force")),
      { configuration, notes: [] },
    );
    ({ notes } = draft);
    return draft.configuration;
  });
  for (const warning of warnings) session.warn(formatProblem(warning));
  return { notes };
}

/** A meta attribute is changed wherever it takes effect, unless the change is forced on the resource alone. */
function writeAround(draft: Draft, id: string, asked: Asked, isForced: boolean): Draft {
  const { configuration } = draft;
  const written = writtenResourcesOf(configuration).find(({ resource }) => resource.id === id);
  // A pod is not among the written resources, and has a single set.
  if (!written) return { ...draft, configuration: setMeta(configuration, id, asked.name, asked.value) };
  const { resource, parents } = written;
  if (isForced || asked.list !== "meta") return writeTo(draft, resource, asked);

  const [verb, { name }] = [asked.value === undefined ? "delete" : "update", asked];
  const has = (each: Resource): boolean => holdersAmong(each, asked).length > 0;
  const instead = (other: Resource, note: string): Draft =>
    writeTo({ configuration, notes: [...draft.notes, note] }, other, asked);
  const [[parent], [child]] = [parents, childrenOf(resource)];
  if (parent?.kind === "clone" && !has(resource))
    return instead(parent, `Performing ${verb} of '${name}' on '${parent.id}', the parent of '${id}'`);
  if (resource.kind === "clone" && child && has(child) && !has(resource)) {
    const cause = `A value for '${name}' already exists in child '${child.id}'`;
    return instead(child, `${cause}, performing ${verb} on that instead of '${id}'`);
  }
  const overruling = familyOf(resource).slice(1).filter(has);
  return [...overruling, resource].reduce((before, each) => writeTo(before, each, asked), draft);
}

interface NamedSet {
  readonly id: string;
  readonly set: AttributeSet;
}

function setsMeant(resource: Resource, { list, set: wanted }: Asked): NamedSet[] {
  return setsOf(resource, list)
    .map((set, index) => ({ id: set.id ?? usualId(resource.id, ELEMENTS[list], index), set }))
    .filter(({ id }) => wanted === undefined || id === wanted);
}

function holdersAmong(resource: Resource, asked: Asked): NamedSet[] {
  const holders = setsMeant(resource, asked).filter(({ set }) => Object.hasOwn(set.values, asked.name));
  const identified = holders.filter(({ id }) => pairIdIn(id, asked) === asked.pair);
  return identified.length > 0 || (asked.pair !== undefined && asked.value === undefined) ? identified : holders;
}

function pairIdIn(set: string, { name, ids }: Asked): string {
  return ids.get(usualId(set, name)) ?? usualId(set, name);
}

function writeTo(draft: Draft, resource: Resource, asked: Asked): Draft {
  const { list, name, value } = asked;
  const holders = holdersAmong(resource, asked);
  const changed = (change: (sets: readonly AttributeSet[]) => AttributeSet[], notes: readonly string[]): Draft => ({
    configuration: changeSets(draft.configuration, [resource.id], list, change),
    notes: [...draft.notes, ...notes],
  });
  const isIn = (chosen: readonly NamedSet[], set: AttributeSet): boolean => chosen.some((each) => each.set === set);
  if (value === undefined) {
    return changed(
      (sets) => sets.flatMap((set) => (isIn(holders, set) ? withoutValues([set], new Set([name])) : set)),
      holders.map(({ id }) => `Deleted '${resource.id}' option: id=${pairIdIn(id, asked)} name=${name}`),
    );
  }
  const isHome = ({ set }: NamedSet): boolean => asked.set !== undefined || !set.rule;
  const homes = holders.length > 0 ? holders : setsMeant(resource, asked).filter(isHome).slice(0, 1);
  const id = homes[0]?.id ?? asked.set ?? usualId(resource.id, ELEMENTS[list], setsOf(resource, list).length);
  const newId = holders.length === 0 ? asked.pair : undefined;
  const where = `id=${newId ?? pairIdIn(id, asked)}${holders.length > 0 ? "" : ` set=${id}`}`;
  const { configuration, notes } = changed(
    (sets) =>
      homes.length > 0
        ? sets.map((set) => (isIn(homes, set) ? { ...set, values: { ...set.values, [name]: value } } : set))
        : [...sets, { ...(asked.set !== undefined && { id }), values: { [name]: value } }],
    [`Set '${resource.id}' option: ${where} name=${name} value=${value}`],
  );
  if (newId === undefined) return { configuration, notes };
  return {
    configuration: { ...configuration, xmlIds: { ...configuration.xmlIds, [usualId(id, name)]: newId } },
    notes,
  };
}
