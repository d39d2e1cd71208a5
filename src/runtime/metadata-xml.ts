// Reads the XML that an agent prints for `meta-data`.
import { SaxesParser } from "saxes";
import type { ActionMetadata, AgentMetadata, ParameterMetadata, Reloading } from "../cib/metadata.ts";

interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: Element[];
  text: string;
}

/** Undefined for anything but a whole `resource-agent` document. */
export function parseMetadata(xml: string): AgentMetadata | undefined {
  const root = parseTree(xml);
  if (root?.name !== "resource-agent") return undefined;
  const reloading = readReloading(root);
  return {
    name: root.attributes.name ?? "",
    summary: prose(root, "shortdesc") || (root.attributes.shortdesc ?? ""),
    description: prose(root, "longdesc"),
    parameters: listed(root, "parameters", "parameter").map(readParameter),
    actions: listed(root, "actions", "action").map(readAction),
    ...(reloading && { reloading }),
  };
}

/** Since OCF 1.1, `reload` is for the service's own files. Before, it took every parameter that is not `unique`. */
function readReloading(root: Element): Reloading | undefined {
  const offers = (action: string): boolean =>
    listed(root, "actions", "action").some(({ attributes }) => attributes.name === action);
  const namesOf = (chosen: (attributes: Element["attributes"]) => boolean): string[] =>
    listed(root, "parameters", "parameter").flatMap(({ attributes }) => (chosen(attributes) && attributes.name) || []);
  if (offers("reload-agent")) return { action: "reload-agent", parameters: namesOf((it) => isSet(it.reloadable)) };
  const isOld = !(parseFloat(childrenOf(root, "version")[0]?.text ?? "") >= 1.1);
  return isOld && offers("reload") ? { action: "reload", parameters: namesOf((it) => !isSet(it.unique)) } : undefined;
}

function readParameter(element: Element): ParameterMetadata {
  const { name = "", required, deprecated, obsoletes } = element.attributes;
  const content = childrenOf(element, "content")[0]?.attributes;
  return {
    name,
    summary: prose(element, "shortdesc"),
    description: prose(element, "longdesc"),
    type: content?.type ?? "string",
    required: isSet(required),
    // Fence agents say so in an attribute, OCF 1.1 in an element.
    deprecated: isSet(deprecated) || childrenOf(element, "deprecated").length > 0,
    ...filled({ default: content?.default, obsoletes }),
  };
}

function readAction({ attributes: { name = "", timeout, interval, role, depth } }: Element): ActionMetadata {
  return { name, ...filled({ timeout, interval, role, depth }) };
}

function isSet(flag: string | undefined): boolean {
  return flag === "1" || flag === "true";
}

function filled<T extends Record<string, string | undefined>>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => Boolean(value))) as Partial<T>;
}

function childrenOf(element: Element, name: string): Element[] {
  return element.children.filter((child) => child.name === name);
}

function listed(root: Element, list: string, item: string): Element[] {
  return childrenOf(root, list).flatMap((element) => childrenOf(element, item));
}

/** The English text if there is one, else the first. */
function prose(element: Element, name: string): string {
  const versions = childrenOf(element, name);
  return dedent((versions.find((version) => version.attributes.lang === "en") ?? versions[0])?.text ?? "");
}

/** Takes away the indentation of the XML, and keeps the text's own. The first line follows its tag, so it has none. */
function dedent(text: string): string {
  const [first = "", ...rest] = text.split("\n").map((line) => line.trimEnd());
  const margin = rest.reduce((least, line) => (line === "" ? least : Math.min(least, line.search(/\S/))), Infinity);
  return [first, ...rest.map((line) => line.slice(margin))].join("\n").trim();
}

function parseTree(xml: string): Element | undefined {
  const document: Element = { name: "", attributes: {}, children: [], text: "" };
  const open = [document];
  const addText = (text: string): void => {
    (open.at(-1) ?? document).text += text;
  };
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    const element: Element = { name, attributes, children: [], text: "" };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  try {
    // A here-document often begins with a blank line, which XML allows nowhere before its declaration.
    parser.write(xml.trimStart()).close();
  } catch {
    return undefined;
  }
  return document.children[0];
}
