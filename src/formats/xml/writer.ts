// What the printers of all sections share: ids that are valid and unique, and the foreign parts of each element.
import type { Configuration, Foreign } from "../../cib/configuration.ts";
import { idsWithin } from "../../cib/foreign.ts";
import { ID_PATTERN } from "../../cib/limits.ts";
import { quote } from "../../cib/problem.ts";
import { resourcesOf } from "../../cib/resources.ts";
import { markup, type Markup, NotXml, serialise } from "./markup.ts";
import { descendantsOf, type Element, parseTree } from "./tree.ts";

export class Writer {
  /** Those that the configuration names, which no made-up id may take. */
  private readonly reserved: Set<string>;
  private readonly used: Set<string>;
  private readonly kept: ReadonlyMap<string, string>;
  private readonly serials = new Map<string, number>();
  private readonly foreign = new Map<string | undefined, Pick<Markup, "attributes"> & { children: Markup[] }>();

  constructor(configuration: Configuration) {
    const { templates, tags, constraints, alerts = [] } = configuration;
    const objects = [
      resourcesOf(configuration).map(({ resource }) => resource),
      templates,
      tags,
      constraints,
      alerts,
    ].flat();
    this.used = new Set(objects.map(({ id }) => id));
    this.reserved = idsWithin(configuration);
    this.kept = new Map(Object.entries(configuration.xmlIds ?? {}).filter(([, id]) => !this.reserved.has(id)));
    for (const part of configuration.foreign) this.addForeign(part);
  }

  /** The wanted id if it is valid and free, and otherwise the usual one, numbered if need be. */
  id(own: string | undefined, usual: string): string {
    const wanted = own ?? this.kept.get(usual);
    let id = wanted !== undefined && ID_PATTERN.test(wanted) && !this.used.has(wanted) ? wanted : undefined;
    for (let serial = this.serials.get(usual) ?? 0; id === undefined; serial++) {
      const candidate = serial === 0 ? usual : `${usual}-${serial}`;
      if (!this.used.has(candidate) && !this.reserved.has(candidate)) id = candidate;
      if (serial > 0) this.serials.set(usual, serial);
    }
    this.used.add(id);
    return id;
  }

  /** The element, with what was foreign in it. Its own attributes win. */
  whole(element: Markup, owner: string | undefined): Markup {
    const parts = owner === undefined ? undefined : this.foreign.get(owner);
    return parts ? joined(element, parts) : element;
  }

  /** The attributes and the sections of `<configuration>` that are foreign. */
  get unowned(): Pick<Markup, "attributes" | "children"> {
    return this.foreign.get(undefined) ?? { attributes: {}, children: [] };
  }

  private addForeign({ owner, name, text }: Foreign): void {
    const parts = this.foreign.get(owner) ?? { attributes: {}, children: [] };
    if (name.startsWith("@")) {
      this.foreign.set(owner, { ...parts, attributes: { ...parts.attributes, [name.slice(1)]: text } });
      return;
    }
    const element = parseForeign(name, text);
    for (const { attributes } of descendantsOf(element)) if (attributes.id) this.reserved.add(attributes.id);
    parts.children.push(element);
    this.foreign.set(owner, parts);
  }
}

export function joined(element: Markup, extra: Pick<Markup, "attributes" | "children">): Markup {
  const added = Object.entries(extra.attributes).filter(([name]) => element.attributes[name] === undefined);
  const attributes = { ...element.attributes, ...Object.fromEntries(added) };
  return { ...element, attributes, children: [...element.children, ...extra.children] };
}

/** Why this part could not be written back, if so. */
export function flawOf({ name, text }: Foreign): string | undefined {
  try {
    serialise(name.startsWith("@") ? markup("foreign", { id: name, [name.slice(1)]: text }) : parseForeign(name, text));
    return undefined;
  } catch (error) {
    if (error instanceof NotXml) return error.message;
    throw error;
  }
}

/** JSON can put any text there, so it is never copied out unread. */
function parseForeign(name: string, text: string): Element {
  const parsed = parseTree({ name, text });
  if ("root" in parsed) return parsed.root;
  throw new NotXml(`The foreign part ${quote(name)} is not well-formed XML.`);
}
