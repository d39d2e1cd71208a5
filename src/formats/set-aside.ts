// Takes out of a Pacemaker configuration what the readers would refuse, so that the rest can be read.
// What is taken out becomes blanks, and so every other word keeps its line and column.
import { keywordOf, pairOf } from "./crm/cursor.ts";
import { lex, type Word } from "./crm/lexer.ts";
import { SECTION_KEYWORDS } from "./crm/vocabulary.ts";
import { blanked, isXml, normalize, positionAt, type Position, type Source } from "./source.ts";
import { descendantsOf, type Element, parseTree } from "./xml/tree.ts";

export interface Aside {
  readonly feature: "acl" | "bundle" | "remote-node" | "guest-node";
  /** The object that had it. */
  readonly id: string;
  /** The node that it stood for. */
  readonly node?: string;
  /** The resource that ran inside it. */
  readonly inner?: string;
  readonly at: Position;
}

type Finding = Omit<Aside, "at">;

interface Cut {
  readonly aside: Aside;
  /** Offsets in the text. */
  readonly start: number;
  readonly end: number;
}

const REMOTE_AGENT = "ocf:pacemaker:remote";
const COLLECTIVES = ["group", "clone", "master"];
const ACL_STATEMENTS = ["role", "user", "acl_target", "acl_group"];
const ACL_ELEMENTS = ["acl_role", "acl_target", "acl_group", "acl_user"];

export function setAside(given: Source): { readonly source: Source; readonly asides: readonly Aside[] } {
  const source = normalize(given);
  const cuts = isXml(source.text) ? cutsInXml(source) : cutsInCrm(source);
  let [text, offset] = ["", 0];
  for (const { start, end } of cuts) {
    if (start < offset) continue;
    text += source.text.slice(offset, start) + blanked(source.text.slice(start, end));
    offset = end;
  }
  return { source: { ...source, text: text + source.text.slice(offset) }, asides: cuts.map(({ aside }) => aside) };
}

function cutsInXml(source: Source): Cut[] {
  const parsed = parseTree(source);
  if ("problem" in parsed) return [];
  return [...descendantsOf(parsed.root)].flatMap((element) => {
    const found = findInElement(element);
    // The members of a group or a clone are still to be read, so that each can be named.
    const { start, end } = (COLLECTIVES.includes(element.name) && metaOf(element).find(isAboutGuest)) || element;
    return found ? { aside: { ...found, at: positionAt(source, start) }, start, end } : [];
  });
}

function metaOf({ children }: Element): Element[] {
  return children.flatMap((set) => (set.name === "meta_attributes" ? set.children : []));
}

function isAboutGuest({ attributes }: Element): boolean {
  return attributes.name === "remote-node" || attributes.name === "container";
}

function findInElement(element: Element): Finding | undefined {
  const { name, attributes, children } = element;
  const { id = "", uname = id, type, provider } = attributes;
  if (ACL_ELEMENTS.includes(name)) return { feature: "acl", id };
  if (name === "node" && type === "remote") return { feature: "remote-node", id: uname, node: uname };
  if (name === "bundle") {
    const inner = children.find((child) => child.name === "primitive" || child.name === "crmsh-ref");
    return { feature: "bundle", id, inner: inner?.attributes.id };
  }
  if (name !== "primitive" && !COLLECTIVES.includes(name)) return undefined;
  if (`${attributes.class ?? ""}:${provider ?? ""}:${type ?? ""}` === REMOTE_AGENT) {
    return { feature: "remote-node", id, node: id };
  }
  return guestIn(
    id,
    metaOf(element).map((pair) => pair.attributes),
  );
}

/** `container` ties a resource to a guest, without making a node of it. */
function guestIn(id: string, meta: readonly { name?: string; value?: string }[]): Finding | undefined {
  const guest = meta.find(({ name }) => name === "remote-node");
  if (guest) return { feature: "guest-node", id, node: guest.value };
  return meta.some(({ name }) => name === "container") ? { feature: "guest-node", id } : undefined;
}

function cutsInCrm(source: Source): Cut[] {
  const lineStarts = [0, ...Array.from(source.text.matchAll(/\n/g), ({ index }) => index + 1)];
  const sentences = [...lex(source)];
  const startOf = (word: Word | undefined): number => (word && lineStarts[word.at.line - 1]) ?? source.text.length;
  return sentences.flatMap(({ words, problem }, index) => {
    const [first] = words;
    const found = problem ? [] : first?.text === "xml" ? findInRawXml(words) : (findInWords(words) ?? []);
    const end = startOf(sentences[index + 1]?.words[0]);
    return first
      ? [found].flat().map((each) => ({ aside: { ...each, at: first.at }, start: startOf(first), end }))
      : [];
  });
}

/** crmsh prints as XML what it cannot spell. The whole statement goes, so it must hold nothing else. */
function findInRawXml([, xml]: readonly Word[]): Finding[] {
  const parsed = parseTree({ name: "xml", text: xml?.text ?? "" });
  if ("problem" in parsed) return [];
  const { root } = parsed;
  const objects = root.name === "acls" ? root.children : COLLECTIVES.includes(root.name) ? [] : [root];
  return objects.flatMap((element) => findInElement(element) ?? []);
}

function findInWords(words: readonly Word[]): Finding | undefined {
  const texts = words.map(({ text }) => text);
  const [keyword = "", id = "", agent] = texts;
  if (ACL_STATEMENTS.includes(keyword)) return { feature: "acl", id };
  if (keyword === "bundle") {
    return { feature: "bundle", id, inner: texts.find((_, index) => index > 2 && texts[index - 1] === "primitive") };
  }
  if (keyword === "node") {
    const node = texts
      .slice(1, 3)
      .find((text) => text.endsWith(":remote"))
      ?.slice(0, -":remote".length);
    return node === undefined ? undefined : { feature: "remote-node", id: node, node };
  }
  if (keyword !== "primitive") return undefined;
  if (agent === REMOTE_AGENT) return { feature: "remote-node", id, node: id };
  return guestIn(id, metaIn(words));
}

/** An agent may have a parameter of the same name, as `lxc` has `container`. */
function metaIn(words: readonly Word[]): { name: string; value: string }[] {
  let section = "";
  return words.flatMap((word) => {
    if (SECTION_KEYWORDS.has(keywordOf(word))) section = keywordOf(word);
    return (section === "meta" ? pairOf(word) : undefined) ?? [];
  });
}
