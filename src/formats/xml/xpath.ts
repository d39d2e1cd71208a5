// XPath over a tree of elements. Its libraries are large: load it with `await import`.
import { DOMImplementation, type Element as DomElement, type Node as DomNode } from "@xmldom/xmldom";
import { evaluateXPathToNodes } from "fontoxpath/dist/fontoxpath.esm.js";
import type { Element } from "./tree.ts";

/** In document order. An attribute stands for its element. Undefined if this is no expression that selects nodes. */
export function select(root: Element, expression: string): Element[] | undefined {
  const document = new DOMImplementation().createDocument(null, "");
  const originals = new Map<DomNode, Element>([[document, root]]);
  const pending: [Element, DomNode][] = [[root, document]];
  for (const [element, parent] of pending) {
    const copy = document.createElement(element.name);
    for (const [name, value = ""] of Object.entries(element.attributes)) copy.setAttribute(name, value);
    if (element.text !== undefined) copy.appendChild(document.createTextNode(element.text));
    originals.set(parent.appendChild(copy), element);
    for (const child of element.children) pending.push([child, copy]);
  }
  try {
    const nodes = evaluateXPathToNodes<DomNode>(modernised(expression), document);
    const owners = nodes.map((node) => (originals.has(node) ? node : ownerOf(node)));
    return [...new Set(owners.flatMap((node) => originals.get(node) ?? []))];
  } catch {
    return undefined;
  }
}

function ownerOf(node: DomNode & { readonly ownerElement?: DomElement }): DomNode {
  return node.ownerElement ?? node.parentNode ?? node;
}

/** How many of their first arguments are strings. */
const STRING_FUNCTIONS = new Map([
  ...["contains", "starts-with", "substring-before", "substring-after", "concat", "translate"].map(
    (name) => [name, Infinity] as const,
  ),
  ...["string", "string-length", "normalize-space", "substring", "number"].map((name) => [name, 1] as const),
]);

const NUMBER = String.raw`-?(?:\d+\.?\d*|\.\d+)`;
const ATTRIBUTE = String.raw`@[\w.*-]+`;
const LITERAL = `'[^']*'|"[^"]*"`;
const COMPARISONS = new RegExp(
  String.raw`${LITERAL}|(${ATTRIBUTE})\s*(?:(!?=)\s*(${NUMBER})|([<>]=?)\s*(${NUMBER}|${LITERAL}|${ATTRIBUTE}))`,
  "g",
);
const TOKENS = new RegExp(String.raw`${LITERAL}|([\w-]*)\s*\((\s*\))?|[),]`, "g");

/**
 * Scripts are written for XPath 1.0, and the library speaks 3.1. That fails where 1.0 converts: on several nodes in
 * place of one string, and on a value such as INFINITY beside a number.
 */
function modernised(expression: string): string {
  const compared = expression.replace(COMPARISONS, (all, ...[attribute, ...rest]: (string | undefined)[]) => {
    const [operator, operand] = rest.slice(0, 4).filter((part) => part !== undefined);
    return attribute === undefined ? all : `${attribute}/number(.) ${operator ?? ""} number(${operand ?? ""})`;
  });
  const stringsLeft: number[] = [];
  const open = (count: number): string => (stringsLeft.push(count) && count > 0 ? "string((" : "");
  return compared.replace(TOKENS, (token, name: string | undefined, empty: string | undefined) => {
    if (name !== undefined) return empty === undefined ? token + open(STRING_FUNCTIONS.get(name) ?? 0) : token;
    if (token !== ")" && token !== ",") return token;
    const count = stringsLeft.pop() ?? 0;
    return `${count > 0 ? ")[1])" : ""}${token}${token === "," ? open(count - 1) : ""}`;
  });
}
